import type { SessionStatus } from '@farhand/protocol';
import type { Observation } from '../engines/engine.ts';
import { elapsed } from '../os/elapsed.ts';
import { describeList } from '../sessions/controls.ts';
import type { Session } from '../sessions/session.ts';

/** An engine draws an approval before its hook has started, and for a moment after that has answered. */
const HOOK_GRACE_MS = 2000;
/** A dialog's card follows its screen once that has kept still this long. */
const STILL_MS = 500;
/** By this long after a resize, a dialog has been drawn again and has kept still. */
const REDRAW_MS = 3000;

/** Notices when an engine waits at a dialog that no hook can answer. */
export class DialogWatch {
  readonly #session: Session;
  /** A dialog that is there at the first look may be in the inbox already, and gets no grace. */
  #absentAt = 0;
  #shown:
    | { dialog: SessionStatus['dialog']; outputAt: number; keyAt: number; isCramped?: boolean; pressedAt: number }
    | undefined;

  constructor(session: Session) {
    this.#session = session;
  }

  /** As of the last look. One that Farhand has since pressed keys in is gone, or is another. */
  get dialog(): SessionStatus['dialog'] {
    const { pressedAt } = this.#session;
    return pressedAt === Number.POSITIVE_INFINITY || pressedAt === this.#shown?.pressedAt
      ? this.#shown?.dialog
      : undefined;
  }

  async look(seen: Observation | undefined): Promise<void> {
    const { engine, pressedAt } = this.#session;
    if (pressedAt === Number.POSITIVE_INFINITY) return;
    const { openAsks, settledAt, handedOverAt } = this.#session.history();
    const isOutdated = this.#shown && !this.dialog;
    if (seen && !isOutdated && openAsks.size === 0 && this.#isOnlyResized(seen)) return;
    if (!seen || isOutdated || openAsks.size > 0 || engine.status(seen).activity !== 'waiting') {
      this.#absentAt = Date.now();
      this.#shown = undefined;
      return;
    }
    const [{ now }, { outputAt, keyAt, isCramped }] = [seen, seen.state];
    const isDue = this.#shown
      ? outputAt !== this.#shown.outputAt && elapsed(now, outputAt) >= STILL_MS
      : [this.#absentAt, settledAt].every((at) => elapsed(now, at) >= HOOK_GRACE_MS) ||
        elapsed(now, handedOverAt) < HOOK_GRACE_MS;
    if (!isDue) return;
    const { text } = await this.#session.screen(0);
    const list = engine.readDialog?.(seen);
    const dialog = { screen: text.replace(/\n{3,}/g, '\n\n'), list: list && describeList(list) };
    this.#shown = { dialog, outputAt, keyAt, isCramped, pressedAt };
  }

  /** Someone has only looked: the dialog is being drawn again at their size, or is cut short by a phone's. */
  #isOnlyResized(seen: Observation): boolean {
    const { keyAt, resizedAt = 0, isCramped } = seen.state;
    if (keyAt !== this.#shown?.keyAt) return false;
    if (elapsed(seen.now, resizedAt) < REDRAW_MS) return true;
    return !!isCramped && !this.#shown.isCramped && this.#session.engine.status(seen).activity === 'waiting';
  }
}
