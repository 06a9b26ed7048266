/** A request got no answer, so it may or may not have been carried out. */
export class Unanswered extends Error {}

type Settle = (outcome: { error: Error } | { result: unknown }) => void;

/** The requests that one connection has sent and that have no answer yet. Each has a number and a deadline. */
export class PendingRequests {
  readonly #waiting = new Map<number, Settle>();
  #lastId = 0;

  /** `write` sends the request under its number. It rejects with `Unanswered` at the deadline. */
  send(what: string, deadlineMs: number, write: (id: number) => void): Promise<unknown> {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      const late = (): void => this.reject(id, new Unanswered(`No answer to ${what} in ${deadlineMs} ms.`));
      const deadline = setTimeout(late, deadlineMs);
      this.#waiting.set(id, (outcome) => {
        clearTimeout(deadline);
        this.#waiting.delete(id);
        if ('error' in outcome) reject(outcome.error);
        else resolve(outcome.result);
      });
      write(id);
    });
  }

  /** Like `reject`, it ignores an answer that comes late or twice. */
  resolve(id: number, result: unknown): void {
    this.#waiting.get(id)?.({ result });
  }

  reject(id: number, error: Error): void {
    this.#waiting.get(id)?.({ error });
  }

  /** For when the connection has gone. */
  rejectAll(error: Error): void {
    for (const settle of this.#waiting.values()) settle({ error });
  }
}
