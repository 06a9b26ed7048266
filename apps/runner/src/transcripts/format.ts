import type { EventBody, EventData, Readings, TurnEnding } from '@farhand/protocol';
import { asString, type Json } from './json.ts';
import type { NamePictures } from './pictures.ts';

/** What a record proves about typed text. Its `text` is as typed: unmasked, uncut, and not for upload. */
type Proof =
  | { kind: 'prompt'; text: string }
  /** A slash or bang command, with its leading `/` or `!`. */
  | { kind: 'command'; text: string }
  /** A hook refused the prompt. `text` is empty where the record does not repeat it. */
  | { kind: 'blocked'; text: string; reason: string };

/** `key` is that of the event made from the same entry: the `user.message`, or a blocked prompt's `agent.error`. */
export type Evidence = Proof & { key: string; at: string };

/** An event that was read from one entry, before it is masked and given its key. */
export interface ParsedEvent {
  event: EventBody;
  /** Unique within the conversation, and the same wherever the entry is copied. Without one, its place is used. */
  id?: string | undefined;
  /** When it happened, where that is not the entry's `timestamp`. */
  time?: unknown;
  proof?: Proof;
}

/** What one entry says of the turn that it is in, and of the engine. */
export interface TurnSigns {
  /** The engine had stopped before this entry, so a turn that is still open ends first. */
  leaves?: boolean;
  /** A turn begins with this entry. One that is still open ends first. */
  starts?: boolean;
  /** The engine is at work in this entry, so a turn begins here unless one is open. */
  works?: boolean;
  /** How the turn has ended if the engine stops with nothing more recorded. */
  wouldEnd?: TurnEnding;
  /** The turn is over after this entry. */
  ends?: TurnEnding;
  /** What the agent asks the person here, without waiting for an answer. */
  questions?: { title: string; options: string[] }[];
  readings?: Readings;
  /** Tokens in the context window, for an engine that gives the window's size elsewhere. */
  contextUsed?: number;
}

/** One engine's way of recording a conversation. */
export interface TranscriptFormat<State extends object = object> {
  engine: string;
  /** Whether only this engine could have written the entry. */
  recognises(entry: Json): boolean;
  /**
   * Empty for bookkeeping, and undefined for an entry of an unknown kind. `state` starts empty and travels in the
   * cursor: whatever later entries need goes there, as a little JSON.
   */
  read(entry: Json, state: Partial<State>, name: NamePictures): ParsedEvent[] | undefined;
  /** Called after `read`, with what that gave. The signs of history and of a subagent's own file are dropped. */
  signs?(entry: Json, events: ParsedEvent[], state: Partial<State>): TurnSigns | undefined;
  /** For an engine whose forks point at their parents: the parts of other files that come first, oldest first. */
  history?(file: string): Promise<HistoryPart[]>;
  /** For an engine whose subagents write files of their own: those written so far. */
  subagents?(file: string): Promise<SubagentFile[]>;
  /** For an engine that may go on with a conversation in a new file: all the files that it has been in. */
  siblings?(file: string): Promise<string[]>;
}

/** Spread it into a `readTranscript` source. */
export interface SubagentFile {
  file: string;
  agent: { agentId: string; parentCallId?: string };
}

/** Spread it into a `readTranscript` source. */
export interface HistoryPart {
  file: string;
  endOffset: number;
  imported: true;
}

/** Adds to a list in a format's state, forgetting the oldest past `limit`. */
export function remember<Item>(list: Item[] | undefined, item: Item, limit: number): Item[] {
  return [...(list ?? []), item].slice(-limit);
}

/** Something that a person typed: the event, and the proof that it entered. */
export function userInput(kind: 'prompt' | 'command', text: string, named?: ReturnType<NamePictures>): ParsedEvent[] {
  return text ? [{ event: { type: 'user.message', data: { text, ...named } }, proof: { kind, text } }] : [];
}

/** An item of a todo list that the agent writes whole each time. */
export function todoAt(index: number, text: unknown, status: unknown): EventData<'todos.changed'>['items'][number] {
  const isKnown = status === 'in_progress' || status === 'completed';
  return { id: String(index + 1), text: asString(text), status: isKnown ? status : 'pending' };
}

export function agentText(
  type: 'assistant.message' | 'assistant.thinking' | 'agent.error',
  text: string,
): ParsedEvent[] {
  return text.trim() ? [{ event: { type, data: { text } } }] : [];
}
