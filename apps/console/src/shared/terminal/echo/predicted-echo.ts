import type { Terminal } from '@xterm/xterm';
import { readCursorLine } from './cursor-line.ts';
import { type Prediction, Predictor } from './predictor.ts';

/** Undefined takes the last prediction away. */
export type Draw = (prediction: Prediction | undefined) => void;

/** Joins a predictor to an xterm, which it only reads. It predicts nothing until `start`. */
export class PredictedEcho {
  readonly #predictor = new Predictor();
  readonly #draw: Draw;
  #isLive = false;
  #expiry: ReturnType<typeof setTimeout> | undefined;

  constructor(xterm: Terminal, draw: Draw) {
    this.#draw = draw;
    xterm.onWriteParsed(() => {
      // Halfway through a redraw, the cursor may be anywhere.
      if (!this.#isLive || xterm.modes.synchronizedOutputMode) return;
      this.#predictor.saw(readCursorLine(xterm), performance.now());
      this.#update();
    });
  }

  typed(input: string): void {
    this.#predictor.typed(input, performance.now());
    this.#update();
  }

  /** The screen is drawn anew, so no earlier echo counts. */
  start(): void {
    this.stop();
    this.#isLive = true;
  }

  /** Keys no longer reach the program. */
  stop(): void {
    this.#isLive = false;
    this.#predictor.saw(undefined, performance.now());
    this.#update();
  }

  #update(): void {
    clearTimeout(this.#expiry);
    const now = performance.now();
    const prediction = this.#predictor.predict(now);
    this.#draw(prediction);
    if (prediction) this.#expiry = setTimeout(() => this.#update(), Math.ceil(prediction.expiresAt - now));
  }
}
