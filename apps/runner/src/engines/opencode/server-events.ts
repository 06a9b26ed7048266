// The events of OpenCode's server that Farhand reads, with the fields that it uses.
import type { Json } from '../../transcripts/json.ts';

export interface ToolPart {
  type: 'tool';
  sessionID: string;
  callID: string;
  tool: string;
  state: {
    status: 'pending' | 'running' | 'completed' | 'error';
    input: Json;
    output?: string;
    error?: string;
    /** For `task`, `sessionId` is the subagent's. */
    metadata?: { sessionId?: string };
  };
}

/** One call to the model. `input` leaves out the cached tokens, and `output` the reasoning. */
export interface StepPart {
  type: 'step-finish';
  id: string;
  sessionID: string;
  tokens: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
}

export interface Message {
  id: string;
  sessionID: string;
  role: string;
  agent: string;
  providerID: string;
  modelID: string;
  /** True for the text that replaces a compacted conversation. */
  summary?: unknown;
}

export interface PermissionAsked {
  id: string;
  sessionID: string;
  permission: string;
  /** What the rules are matched with: each command of a line, or each path. */
  patterns: string[];
  /** The wildcards that it suggests allowing from now on. */
  always: string[];
  metadata: Json;
  tool?: { callID: string };
}

export interface QuestionAsked {
  id: string;
  questions: { question: string; multiple?: boolean; options: { label: string; description?: string }[] }[];
}

export interface ModelError {
  data?: { message?: string; statusCode?: number; responseHeaders?: Record<string, string>; responseBody?: string };
}

/** `next` is the time of the next try. */
export type SessionStatus = { type: 'idle' | 'busy' } | { type: 'retry'; message: string; next: number };

interface Properties {
  'message.updated': { info: Message };
  'message.part.updated': { part: ToolPart | StepPart };
  'permission.asked': PermissionAsked;
  'permission.replied': { requestID: string };
  'question.asked': QuestionAsked;
  'session.compacted': { sessionID: string };
  'session.error': { sessionID?: string; error?: ModelError };
  'session.status': { sessionID: string; status: SessionStatus };
}

export type ServerEvent = {
  [Type in keyof Properties]: { type: Type; properties: Properties[Type] };
}[keyof Properties];
