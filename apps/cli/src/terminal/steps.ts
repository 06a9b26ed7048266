const TICK_MS = 100;

/** Shows the steps of a start, each with the time that it took. `scripts/checkout.js` shows a checkout's in the same form. */
export class Steps {
  readonly #output: NodeJS.WriteStream;
  #current: { name: string; since: number; ticker?: NodeJS.Timeout } | undefined;

  constructor(output: NodeJS.WriteStream) {
    this.#output = output;
  }

  /** Ends the step before it. A terminal has one line for each, whose time runs. A log has one as it starts and ends. */
  begin(name: string): void {
    this.end();
    const ticker = this.#output.isTTY ? setInterval(() => this.#show(''), TICK_MS).unref() : undefined;
    this.#current = { name, since: performance.now(), ticker };
    if (ticker) this.#show('');
    else this.#output.write(`  ${name}...\n`);
  }

  end(outcome: 'done' | 'failed' | 'stopped' = 'done'): void {
    clearInterval(this.#current?.ticker);
    this.#show(`  ${outcome}\n`);
    this.#current = undefined;
  }

  #show(ending: string): void {
    if (!this.#current) return;
    const { name, since } = this.#current;
    const seconds = ((performance.now() - since) / 1000).toFixed(1);
    this.#output.write(`${this.#output.isTTY ? '\r' : ''}  ${name.padEnd(10)}${seconds.padStart(5)} s${ending}`);
  }
}
