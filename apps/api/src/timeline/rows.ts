import { hash } from 'node:crypto';
import { fitEvent, maskAll, type NewEvent, type TimelineEvent } from '@farhand/protocol';

/** It begins as its timeline's id does, so that a batch touches few pages of the index however large that is. */
export function fingerprintOf(timelineId: string, key: string): string {
  return timelineId.slice(0, 8) + hash('sha256', timelineId + key).slice(0, 24);
}

/** As Postgres gives it back. */
function toMilliseconds(at: string): string {
  return at.length === 24 ? at : new Date(at).toISOString();
}

/** Each key's first event, masked and made storable. */
export function byFingerprint(timelineId: string, batch: NewEvent[]): Map<string, NewEvent> {
  const fitted = new Map<string, NewEvent>();
  for (const event of batch) {
    const fingerprint = fingerprintOf(timelineId, event.key);
    if (!fitted.has(fingerprint)) fitted.set(fingerprint, fitEvent(maskAll(event)));
  }
  return fitted;
}

export type Lines = { lines: string; count: number; size: number };

/** An event to a line, with tabs between its columns. JSON holds neither, and Postgres splits text faster than it parses JSON. */
export function toLines(fitted: Map<string, NewEvent>): Lines {
  const lines = Array.from(
    fitted,
    ([fingerprint, { type, at, data }]) =>
      `${fingerprint}\t${toMilliseconds(at)}\t${JSON.stringify(type)}\t${JSON.stringify(data)}`,
  ).join('\n');
  return { lines, count: fitted.size, size: lines.length };
}

/** As a read would give them back. */
export function numbered(fitted: Map<string, NewEvent>, before: number): TimelineEvent[] {
  return Array.from(fitted.values(), ({ type, at, data }, index) => {
    return { seq: before + 1 + index, type, at: toMilliseconds(at), data } as TimelineEvent;
  });
}
