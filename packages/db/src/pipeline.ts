import type postgres from 'postgres';

type Query = postgres.PendingQuery<postgres.Row[]>;
type Queued = { query: Query; resolve(result: unknown[]): void; reject(error: unknown): void };

/**
 * One transaction's way to its connection. Statements that are sent before the process next waits go as one batch, which
 * Postgres answers in one packet. All run in the order that they were asked for.
 */
export class Pipeline {
  /** What failed the first batch that failed. Postgres says of those behind it only that the transaction is aborted. */
  failure: unknown;
  readonly #connection: postgres.ReservedSql;
  #queued: Queued[] = [];
  #closed = false;

  constructor(connection: postgres.ReservedSql) {
    this.#connection = connection;
  }

  send(query: Query): Promise<unknown[]> {
    return new Promise((resolve, reject) => {
      this.#requireOpen();
      if (this.#queued.push({ query, resolve, reject }) === 1) process.nextTick(() => this.#flush());
    });
  }

  /** For Drizzle's own queries, which go alone. */
  unsafe(...query: Parameters<postgres.Sql['unsafe']>): unknown {
    this.#requireOpen();
    this.#flush();
    return this.#connection.unsafe(...query);
  }

  /** Sends what is queued, and refuses anything later, which would run outside the transaction. */
  close(): void {
    this.#closed = true;
    this.#flush();
  }

  #requireOpen(): void {
    if (this.#closed || this.failure) throw new Error('The transaction has ended.');
  }

  #flush(): void {
    const batch = this.#queued.splice(0);
    if (batch.length === 0) return;
    this.#connection.batch(batch.map(({ query }) => query)).then(
      (results) => {
        for (const [index, { resolve }] of batch.entries()) resolve(results[index] as unknown[]);
      },
      (error: unknown) => {
        this.failure ??= error;
        for (const { reject } of batch) reject(error);
      },
    );
  }
}
