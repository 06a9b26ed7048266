/** What an agent did that ends its session. The message follows the agent's name. */
export class AgentFault extends Error {}

/** A token bucket: far more than real work needs, and soon used up by a flood. */
export class Budget {
  readonly #what: string;
  readonly #burst: number;
  readonly #perSecond: number;
  #left: number;
  #at: number = performance.now();

  constructor(what: string, burst: number, perSecond: number) {
    this.#what = what;
    this.#burst = burst;
    this.#left = burst;
    this.#perSecond = perSecond;
  }

  spend(amount: number = 1): void {
    const now = performance.now();
    this.#left = Math.min(this.#burst, this.#left + ((now - this.#at) / 1000) * this.#perSecond) - amount;
    this.#at = now;
    if (this.#left < 0) throw new AgentFault(`sent a flood of ${this.#what}, so Farhand stopped it.`);
  }
}
