import type { EventType, TimelineEvent } from '@farhand/protocol';

export type EventOf<Type extends EventType> = Extract<TimelineEvent, { type: Type }>;

/** Made only of values that keep their identity, so that a new event draws no row but its own. */
export type Row = {
  event: TimelineEvent;
  /** For a tool call, the event that completed it. */
  result?: EventOf<'tool.result'>;
  /** For a message that went wrong, its text, if that is among the events at hand. */
  text?: string;
};

/** A session's events as rows: a result joins its call, and a message shows here only while it has gone wrong. */
export function toRows(events: TimelineEvent[]): Row[] {
  const rows = new Map<string | number, Row>();
  const texts = new Map<string, string>();
  const calls = new Map<string, Row>();
  for (const event of events) {
    if (event.type === 'message.state') {
      const { id, state, text, truncated } = event.data;
      if (text !== undefined && !truncated) texts.set(id, text);
      rows.delete(id);
      if (state === 'returned' || state === 'unconfirmed') rows.set(id, { event, text: texts.get(id) });
      continue;
    }
    const call = event.type === 'tool.result' ? calls.get(event.data.callId) : undefined;
    if (event.type === 'tool.result' && call && !call.result) {
      call.result = event;
      continue;
    }
    const row = { event };
    rows.set(event.seq, row);
    if (event.type === 'tool.call') calls.set(event.data.callId, row);
  }
  return [...rows.values()];
}
