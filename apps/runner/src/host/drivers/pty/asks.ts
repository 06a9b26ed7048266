import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AskAnswer, AskOutcome } from '@farhand/protocol';
import { elapsed } from '../../../os/elapsed.ts';
import type { HostMethods, RaisedAsk } from '../../contract.ts';
import type { JournalWriter } from '../../journal-writer.ts';
import { readDialogState } from './dialog-state.ts';

const POLL_MS = 100;
/** An engine has acted on a key within this time. */
const KEY_EFFECT_MS = 1000;
/** A hook that is killed this soon after a key was answered by it. */
const HANG_UP_MS = 3000;
/** Once a key has brought a dialog up, keys are dropped until the person has paused this long to look at it. */
const PAUSE_MS = 700;
/** Esc and Ctrl-C, which can only refuse. */
const REFUSALS = new Set(['\x1b', '\x03']);
/** The arrows, which only move a selection. */
const ARROWS = new Set(['[A', '[B', 'OA', 'OB'].map((code) => `\x1b${code}`));
/** Enter, or the number of an option. */
const CHOOSES = /\r|^\d+$/;

type Ending = Pick<AskOutcome, 'state' | 'note'> & { handedOver?: boolean };
const IN_TERMINAL: Ending = { state: 'answered', note: 'Answered in the terminal.' };
const ABANDONED: Ending = { state: 'cancelled', note: 'The agent stopped waiting for it.' };
const HANDED_OVER: Ending = { state: 'cancelled', note: 'Someone is answering in the terminal.', handedOver: true };

interface Waiting extends RaisedAsk {
  id: string;
  reply(answer: AskAnswer | undefined): void;
  /** The engine's dialog is not on the screen, and may not come while the hook waits. */
  hidden: boolean;
  /** When the engine says that its dialog opened. */
  shownAt?: number;
  /** Choices made in the terminal since it was raised, less those known to have answered other asks. */
  choices: number;
  /** Another ask has been open beside it, so a dialog on the screen need not be its own. */
  hadOthersOpen: boolean;
}

/** The hooks that wait for a person. This decides which answer came first, and never allows a call by itself. */
export class Asks {
  readonly #waiting = new Map<string, Waiting>();
  readonly #journal: JournalWriter;
  #poll: NodeJS.Timeout | undefined;
  #keyAt = 0;
  #droppedKeysAt = 0;

  constructor(journal: JournalWriter) {
    this.#journal = journal;
  }

  /** Settles with no answer if the engine is to go on by itself. */
  raise(raised: RaisedAsk, hungUp: AbortSignal): Promise<AskAnswer | undefined> {
    const { kind, title, detail, dialogFile } = raised;
    const id = randomUUID();
    this.#checkDialogs();
    this.#journal.commit({ type: 'ask', id, kind, title, detail });
    return new Promise((reply) => {
      const ask: Waiting = { ...raised, id, reply, hidden: !dialogFile, choices: 0, hadOthersOpen: false };
      this.#waiting.set(id, ask);
      if (this.#waiting.size > 1) for (const each of this.#waiting.values()) each.hadOthersOpen = true;
      hungUp.addEventListener('abort', () =>
        this.#closeWithoutAnswer(ask, this.#keyAt > Math.max(ask.startedAt, Date.now() - HANG_UP_MS)),
      );
      this.#poll ??= setInterval(() => this.#checkDialogs(), POLL_MS);
      this.#checkDialogs();
    });
  }

  async answer({ id, answer, answeredBy }: HostMethods['answer']['params']): Promise<{ taken: boolean }> {
    // A key pressed a moment ago came first, and the engine may not have shown its effect yet.
    const unsettledMs = KEY_EFFECT_MS - elapsed(Date.now(), this.#keyAt);
    if (unsettledMs > 0) await sleep(unsettledMs);
    this.#checkDialogs();
    const ask = this.#waiting.get(id);
    if (!ask) return { taken: false };
    if (ask.choices > 0 && (ask.hadOthersOpen || elapsed(Date.now(), this.#keyAt) < KEY_EFFECT_MS / 2)) {
      this.#release(ask, HANDED_OVER);
      return { taken: false };
    }
    this.#journal.commit({ type: 'settled', id, state: 'answered', answer, answeredBy, note: null });
    this.#waiting.delete(id);
    ask.reply(answer);
    return { taken: true };
  }

  /** The engine has run this call, so whatever asked for it was answered some other way. */
  toolRan(call: string): void {
    const ask = [...this.#waiting.values()].find((each) => each.call === call);
    if (ask) this.#closeWithoutAnswer(ask, this.#keyAt > ask.startedAt);
  }

  /** Brings up any dialog that a waiting hook keeps hidden. False if these keys must not reach the engine. */
  press(keys: string): boolean {
    this.#checkDialogs();
    this.#keyAt = Date.now();
    const hidden = [...this.#waiting.values()].filter((ask) => ask.hidden);
    for (const ask of hidden) this.#release(ask, HANDED_OVER);
    if (CHOOSES.test(keys)) for (const ask of this.#waiting.values()) ask.choices++;
    if (REFUSALS.has(keys)) return true;
    if (hidden.length === 0 && (ARROWS.has(keys) || elapsed(this.#keyAt, this.#droppedKeysAt) >= PAUSE_MS)) return true;
    this.#droppedKeysAt = this.#keyAt;
    return false;
  }

  /** A Yes in the terminal leaves the hook waiting. Only the engine's status file shows that its dialog closed. */
  #checkDialogs(): void {
    for (const ask of this.#waiting.values()) {
      const dialog = ask.dialogFile && readDialogState(ask.dialogFile);
      if (!dialog) continue;
      if (dialog.shown) ask.shownAt ??= dialog.since;
      const hadKey = this.#keyAt > ask.startedAt - KEY_EFFECT_MS;
      const hasClosed =
        ask.shownAt === undefined
          ? hadKey && dialog.since > ask.startedAt
          : !dialog.shown || dialog.since !== ask.shownAt;
      ask.hidden = !dialog.shown;
      if (hasClosed) this.#closeWithoutAnswer(ask, hadKey);
    }
    if (this.#waiting.size > 0) return;
    clearInterval(this.#poll);
    this.#poll = undefined;
  }

  #closeWithoutAnswer(ask: Waiting, byKey: boolean): void {
    if (!this.#waiting.has(ask.id)) return;
    this.#release(ask, byKey ? IN_TERMINAL : ABANDONED);
    if (ask.choices > 0) for (const other of this.#waiting.values()) other.choices = Math.max(0, other.choices - 1);
  }

  #release({ id, reply }: Waiting, ending: Ending): void {
    this.#waiting.delete(id);
    this.#journal.note({ type: 'settled', id, answer: null, answeredBy: null, ...ending });
    reply(undefined);
  }
}
