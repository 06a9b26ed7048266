import { randomUUID } from 'node:crypto';
import { type Cursors, MAX_EVENTS_PER_PAGE, mostBytes, type NewEvent, type Readings } from '@farhand/protocol';
import type { Server } from './server.ts';

/** A batch's size if every character needs escaping. Ordinary text is a sixth of this, and delays no beat. */
const BATCH_BYTES = 1536 * 1024;
const APPEND_DEADLINE_MS = 30_000;

/** Always at least one batch, since cursors may move with no event. */
function* inBatches(events: NewEvent[]): Generator<{ events: NewEvent[]; isLast: boolean }> {
  let batch: NewEvent[] = [];
  let bytes = 0;
  for (const event of events) {
    const size = mostBytes(event);
    if (batch.length > 0 && (bytes + size > BATCH_BYTES || batch.length === MAX_EVENTS_PER_PAGE)) {
      yield { events: batch, isLast: false };
      [batch, bytes] = [[], 0];
    }
    batch.push(event);
    bytes += size;
  }
  yield { events: batch, isLast: true };
}

/** Sends one session's events, a batch ahead: the next is read and travels while the server stores the last. */
export class Upload<Position extends Cursors> {
  /** Where the server's cursors are known to stand. */
  stored: Position;
  /** Where the next events are to be read from. After a failure, that is `stored` again. */
  sent: Position;
  readonly #server: Server;
  readonly #sessionId: string;
  #underWay: { batchId: string; answer: Promise<void> } | undefined;

  constructor(server: Server, sessionId: string, from: Position) {
    this.#server = server;
    this.#sessionId = sessionId;
    this.stored = from;
    this.sent = from;
  }

  /** Settles once all but the last batch are stored. */
  async send(all: NewEvent[], reached: Position, readings?: Readings): Promise<void> {
    for (const { events, isLast } of inBatches(all)) {
      // The cursors move with the last batch. A break before it repeats the others, whose keys are known.
      if (isLast) this.sent = reached;
      const [earlier, batchId, cursors] = [this.#underWay, randomUUID(), this.sent];
      const params = {
        sessionId: this.#sessionId,
        events,
        cursors,
        readings: isLast ? readings : undefined,
        batchId,
        follows: earlier?.batchId,
      };
      const answer = this.#server.request('events.append', params, APPEND_DEADLINE_MS).then(() => {
        this.stored = cursors;
      });
      // The next call of `send` or `flush` throws this failure.
      answer.catch(() => {});
      this.#underWay = { batchId, answer };
      await this.#expect(earlier?.answer);
    }
  }

  /** Settles once all is stored. */
  async flush(): Promise<void> {
    await this.#expect(this.#underWay?.answer);
    this.#underWay = undefined;
  }

  async #expect(answer: Promise<void> | undefined): Promise<void> {
    try {
      await answer;
    } catch (error) {
      await Promise.allSettled([this.#underWay?.answer]);
      this.#underWay = undefined;
      this.sent = this.stored;
      throw error;
    }
  }
}
