import type { SessionStatus } from '@farhand/protocol';
import type { Observation } from '../engines/engine.ts';
import { elapsed } from '../os/elapsed.ts';
import { describeList } from '../sessions/controls.ts';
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
  #shown: { dialog: SessionStatus['dialog']; outputAt: number; keyAt: number; pressedAt: number } | undefined;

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
    const { activity, hold } = (seen && engine.status(seen)) ?? {};
    // A dialog that is known only by a still screen is drawn again when someone opens the terminal at another size.
    const isRedrawn = activity !== 'working' && (hold === 'dialog' || hold === 'starting') && this.#isUntouched(seen);
    if (!seen || isOutdated || openAsks.size > 0 || (activity !== 'waiting' && !isRedrawn)) {
      this.#absentAt = Date.now();
      this.#shown = undefined;
      return;
    }
    if (activity !== 'waiting') return;
    const [{ now }, { outputAt, keyAt }] = [seen, seen.state];
    const isDue = this.#shown
      ? outputAt !== this.#shown.outputAt && elapsed(now, outputAt) >= STILL_MS
      : [this.#absentAt, settledAt].every((at) => elapsed(now, at) >= HOOK_GRACE_MS) ||
        elapsed(now, handedOverAt) < HOOK_GRACE_MS;
    if (!isDue) return;
    const { text } = await this.#session.screen(0);
    const list = engine.readDialog?.(seen);
    const dialog = { screen: text.replace(/\n{3,}/g, '\n\n'), list: list && describeList(list) };
    this.#shown = { dialog, outputAt, keyAt, pressedAt };
  }

  /** No key has been pressed since the dialog was read, and the screen has changed only just now. */
  #isUntouched(seen: Observation | undefined): boolean {
    return !!seen && seen.state.keyAt === this.#shown?.keyAt && elapsed(seen.now, seen.state.outputAt) < HOOK_GRACE_MS;
  }
}
