// What a daemon and the host of an ACP agent say to each other. As in contract.ts, these shapes only grow.
import type { EventBody, EventData, FileDiff } from '@farhand/protocol';
import type { HostSpec } from './contract.ts';

/** The error code with which an agent says that it needs a login. */
export const AUTH_REQUIRED = -32000;

/** The hook calls that the host itself journals, beside those of readings. */
export const ACP_HOOKS = {
  /** `{conversationId, file, historyBefore}` */
  conversation: 'Conversation',
  /** `{inTurn}` */
  turn: 'Turn',
  /** `{commands}` */
  commands: 'Commands',
} as const;

/** What one agent does that the protocol does not say. */
export interface AgentHabits {
  /** What it calls itself in `initialize`. */
  agentName: string;
  /** The command that signs it in. */
  login?: string;
  /** It drops a prompt from its conversation if that is interrupted before any tool call. */
  forgetsInterrupted?: boolean;
  /** The name in `engines/adapter-catalog.ts` of what reads its usage from its own files. */
  ownUsage?: string;
  /** Matches a piece of a reply that is really a change of mode. Its first group is the mode. */
  modeMessage?: string;
  /** Matches text in a replayed conversation that nobody said. */
  replayNoise?: string;
  /** The option that it offers only for Farhand's task tools, which need no approval. A call's title is the model's words. */
  taskOption?: string;
}

export interface AcpPlan {
  label: string;
  /** Where to keep what the agent offers, for the launches that follow. */
  offersFile: string;
  model?: string;
  /** Without one, it asks first if it has a mode for that. */
  mode?: string;
  /** The modes that are known to ask before they run or edit, best first. */
  askingModes: string[];
  /** Its name in `engines/adapter-catalog.ts`. */
  adapter?: string;
  /** The conversation to continue. */
  conversationId?: string;
}

export interface AcpSpec extends HostSpec {
  acp: AcpPlan & {
    habits: AgentHabits[];
    mcpServers: { name: string; command: string; args: string[] }[];
    /** If the conversation cannot be continued, a new one will do. */
    mayStartFresh: boolean;
    /** The record of the last session that was in that conversation. */
    earlierRecord?: string;
  };
}

/** What an agent said that it has, when it last started. */
export interface AgentOffers {
  resume: boolean;
  models: string[];
  /** The first is the one that it starts in, unless another is chosen. */
  modes: string[];
}

/** In the form in which `transcripts/pictures.ts` finds one. */
export interface Picture {
  type: 'image';
  mimeType: string;
  data: string;
}

/** An agent's answer to a prompt, as it came. */
export interface PromptOutcome {
  result?: Record<string, unknown>;
  error?: { code?: number; message: string; data?: unknown };
  /** It was asked to stop. */
  cancelled?: boolean;
  /** Its usage is in entries of their own, so that of `result` does not count. */
  counted?: boolean;
}

export interface Subagent {
  agentId: string;
  parentCallId?: string;
}

/** A line of the record that the host keeps of the conversation. It is the transcript of an ACP session. */
export type RecordEntry =
  /** `text` is what the agent got, and `said` what the person wrote, if that is less. */
  | { type: 'prompt'; text: string; said?: string; command?: boolean }
  | { type: 'delta'; replyId: string; text: string }
  | { type: 'reply'; replyId: string; text: string }
  | { type: 'thought'; text: string }
  | { type: 'call'; callId: string; name: string; input: unknown; by?: Subagent }
  | {
      type: 'result';
      callId: string;
      output: string;
      isError: boolean;
      diffs?: FileDiff[];
      pictures?: Picture[];
      by?: Subagent;
    }
  /** From an adapter, or from the agent's own files. */
  | { type: 'event'; event: EventBody }
  | { type: 'plan'; callId: string; items: EventData<'todos.changed'>['items'] }
  /** With `goesOn`, another prompt follows in the same turn. `login` is how to sign in, in words. */
  | ({ type: 'end'; id: string; model?: string; goesOn?: boolean; takenBack?: boolean; login: string } & PromptOutcome);
