import { MAX_EVENTS_PER_PAGE, type NewEvent } from '@farhand/protocol';

/** Well under the link's frame limit, and soon sent on a slow line, so that beats are not held up. */
const BATCH_BYTES = 256 * 1024;

/** Always at least one batch, since cursors may move with no event. */
export function toBatches(events: NewEvent[]): NewEvent[][] {
  const batches: NewEvent[][] = [];
  let batch: NewEvent[] = [];
  let bytes = 0;
  for (const event of events) {
    const size = Buffer.byteLength(JSON.stringify(event));
    if (batch.length > 0 && (bytes + size > BATCH_BYTES || batch.length === MAX_EVENTS_PER_PAGE)) {
      batches.push(batch);
      [batch, bytes] = [[], 0];
    }
    batch.push(event);
    bytes += size;
  }
  return [...batches, batch];
}
