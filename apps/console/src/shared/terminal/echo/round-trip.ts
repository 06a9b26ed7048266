const SAMPLES = 5;
/** The gap between the two keeps a link near either from switching back and forth. */
const SLOW_FROM_MS = 50;
const QUICK_BELOW_MS = 30;

/** How long an echo takes. It is the median of the last few, so one late echo changes nothing. */
export class RoundTrip {
  ms = 0;
  isSlow = false;
  #samples: number[] = [];

  add(sampleMs: number): void {
    this.#samples = [...this.#samples, sampleMs].slice(-SAMPLES);
    this.ms = this.#samples.toSorted((a, b) => a - b)[(this.#samples.length - 1) >> 1] as number;
    this.isSlow = this.ms >= (this.isSlow ? QUICK_BELOW_MS : SLOW_FROM_MS);
  }
}
