const WAIT_LIMIT_MS = 60_000;
/** Longer than any text that is waited for, which may be split between two chunks. */
const TAIL_BYTES = 32;

/** One connection to a shell, less whatever its protocol wraps around the bytes. */
export type Wire = {
  send(keys: Buffer): void;
  /** The total of output bytes that the client is done with. */
  consumed?(total: number): void;
  pause(): void;
  resume(): void;
  close(): unknown;
};

/** The same client for every contender. It draws nothing: it counts bytes, and looks for the text that it awaits. */
export class Client {
  received = 0;
  #wire!: Wire;
  #tail: Buffer = Buffer.alloc(0);
  #awaited: { text: string; seen(at: number): void } | undefined;
  #bytesPerMs: number | undefined;
  #unread: Buffer[] = [];
  #busyUntil = 0;
  #timer: NodeJS.Timeout | undefined;

  /** Resolves once the shell has run a command. */
  static async open(connect: (onOutput: (bytes: Buffer) => void) => Promise<Wire>): Promise<Client> {
    const client = new Client();
    client.#wire = await connect((bytes) => client.#arrive(bytes));
    await client.time("PS1='$ '; unset HISTFILE; echo ready$((1 + 1))\r", 'ready2');
    return client;
  }

  /** Types, and gives the milliseconds until `text` has been read. */
  async time(keys: string, text: string): Promise<number> {
    let deadline: NodeJS.Timeout | undefined;
    const seenAt = new Promise<number>((seen, fail) => {
      this.#awaited = { text, seen };
      deadline = setTimeout(() => fail(new Error(`"${text}" never came; "${this.#tail}" was last.`)), WAIT_LIMIT_MS);
    });
    this.#tail = Buffer.alloc(0);
    const startedAt = performance.now();
    this.type(keys);
    return (await seenAt.finally(() => clearTimeout(deadline))) - startedAt;
  }

  type(keys: string): void {
    this.#wire.send(Buffer.from(keys));
  }

  /** From now on each chunk takes its time, and nothing is read from the connection meanwhile. */
  slowTo(bytesPerSecond: number): void {
    this.#bytesPerMs = bytesPerSecond / 1000;
  }

  stall(): void {
    this.#wire.pause();
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#wire.close();
  }

  #arrive(bytes: Buffer): void {
    if (!this.#bytesPerMs) this.#consume(bytes);
    else if (this.#unread.push(bytes) === 1) {
      this.#wire.pause();
      this.#busyUntil = performance.now();
      this.#readSlowly(this.#bytesPerMs);
    }
  }

  #readSlowly(bytesPerMs: number): void {
    this.#busyUntil += this.#unread[0].length / bytesPerMs;
    const done = () => {
      this.#consume(this.#unread.shift() as Buffer);
      if (this.#unread.length > 0) this.#readSlowly(bytesPerMs);
      else this.#wire.resume();
    };
    this.#timer = setTimeout(done, Math.max(0, this.#busyUntil - performance.now()));
  }

  #consume(bytes: Buffer): void {
    const seam = Buffer.concat([this.#tail, bytes.subarray(0, TAIL_BYTES)]);
    if (this.#awaited && (seam.includes(this.#awaited.text) || bytes.includes(this.#awaited.text))) {
      this.#awaited.seen(performance.now());
      this.#awaited = undefined;
    }
    this.#tail = (bytes.length > TAIL_BYTES ? bytes : seam).subarray(-TAIL_BYTES);
    this.received += bytes.length;
    this.#wire?.consumed?.(this.received);
  }
}
