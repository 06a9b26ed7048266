import type { Observation } from '../engines/engine.ts';
import { elapsed } from '../os/elapsed.ts';
import type { Session } from '../sessions/session.ts';

/** An engine draws an approval before its hook has started, and for a moment after that has answered. */
const HOOK_GRACE_MS = 2000;
/** A dialog's card follows its screen once that has kept still this long. */
const STILL_MS = 500;

/** Notices when an engine waits at a dialog that no hook can answer. */
export class DialogWatch {
  readonly #session: Session;
  /** A dialog that is there at the first look may be in the inbox already, and gets no grace. */
  #absentAt = 0;
  #shown: { screen: string; outputAt: number } | undefined;

  constructor(session: Session) {
    this.#session = session;
  }

  /** The dialog's screen as of the last look. */
  get screen(): string | undefined {
    return this.#shown?.screen;
  }

  async look(seen: Observation | undefined): Promise<void> {
    const { openAsks, settledAt, handedOverAt } = this.#session.history();
    if (!seen || openAsks.size > 0 || this.#session.engine.status(seen).activity !== 'waiting') {
      this.#absentAt = Date.now();
      this.#shown = undefined;
      return;
    }
    const [{ now }, { outputAt }] = [seen, seen.state];
    const isDue = this.#shown
      ? outputAt !== this.#shown.outputAt && elapsed(now, outputAt) >= STILL_MS
      : [this.#absentAt, settledAt].every((at) => elapsed(now, at) >= HOOK_GRACE_MS) ||
        elapsed(now, handedOverAt) < HOOK_GRACE_MS;
    if (!isDue) return;
    const { text } = await this.#session.screen(0);
    this.#shown = { screen: text.replace(/\n{3,}/g, '\n\n'), outputAt };
  }
}
