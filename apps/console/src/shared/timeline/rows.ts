import type { EventType, TimelineEvent } from '@farhand/protocol';

export type EventOf<Type extends EventType> = Extract<TimelineEvent, { type: Type }>;

export type Row = {
  /** The same for as long as the row is shown. */
  key: string | number;
  event: TimelineEvent;
  /** Drawn in place of its event: an edge of imported history, or a subagent whose call is not loaded. */
  marker?: 'history-start' | 'history-end' | 'subagent';
  /** For a tool call, the event that completed it. */
  result?: EventOf<'tool.result'>;
  /** For a message that went wrong, its text, if that is among the loaded events. For a reply's pieces, all of theirs. */
  text?: string;
  /** A prompt that the engine dropped, an error that its turn went on from, a restore that was reversed, or an unfinished reply. */
  fate?: 'taken-back' | 'passed' | 'reversed' | 'broke-off';
  /** For a restore, the one that its chain of reversals began with, and whether it reverses that one or repeats it. */
  restore?: { first: EventOf<'files.restored'>; isReversal: boolean };
  /** The numbers of events that have no row because this one says the same. */
  covers?: number[];
  /** The rows of the subagent that this one started. */
  nested?: Row[];
};

type Origin = { agentId?: string; parentCallId?: string; imported?: boolean };

export const originOf = (event: TimelineEvent): Origin => event.data as Origin;

/** Events keep their identity, so this tells whether a row has anything new to draw. */
export function sameRow(one: Row, other: Row | undefined): boolean {
  if (one.event !== other?.event || one.result !== other.result || one.text !== other.text) return false;
  if (one.fate !== other.fate || one.covers?.length !== other.covers?.length) return false;
  if (one.restore?.first !== other.restore?.first) return false;
  const [ours = [], theirs = []] = [one.nested, other.nested];
  return ours.length === theirs.length && ours.every((row, index) => sameRow(row, theirs[index]));
}
