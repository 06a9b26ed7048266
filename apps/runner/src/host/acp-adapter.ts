// An adapter runs in the host, between it and one agent, and makes up for what that agent leaves out of ACP.
import type { EventBody } from '@farhand/protocol';
import type { Json } from '../transcripts/json.ts';
import type { HostSpec } from './contract.ts';

export type Command = Pick<HostSpec, 'file' | 'args' | 'cwd' | 'env'>;

export interface AdapterLaunch extends Command {
  /** The session's own, for any file that the agent must be given. */
  folder: string;
  attachments: string;
  /** Runs a program to its end, as part of the session. It fails unless that exits with 0. */
  run(command: Command): Promise<void>;
}

/** Messages are JSON-RPC. The adapter passes on each one that it does not take for itself. */
export interface AdapterLink {
  toAgent(message: Json): void;
  toHost(message: Json): void;
  /** Puts an event that ACP has no form for on the timeline. */
  record(event: EventBody): void;
  /** Ends the session. The words follow the agent's name. */
  fail(words: string): void;
}

export interface Adapter {
  /** What starts the agent. */
  command: Command;
  connect(link: AdapterLink): { fromHost(message: Json): void; fromAgent(message: Json): Promise<void> };
}

export type StartAdapter = (launch: AdapterLaunch) => Promise<Adapter>;

/** Gives the `usage` events that an agent's own files have gained since it was last called. */
export type ReadUsage = () => Promise<EventBody[]>;
export type FollowUsage = (agent: Command, sessionId: string) => ReadUsage;

/** Goes in the `_meta` of a subagent's tool call, under `farhand`. */
export interface SubagentMeta {
  agentId: string;
  parentToolCallId?: string;
}
