import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, type ListDialog, maskAll } from '@farhand/protocol';
import type { Controls, Observation, ScreenList } from '../engines/engine.ts';
import { KEYS } from '../engines/keys.ts';
import { STEERING_HOOK } from '../timeline/own-command.ts';
import { digest } from '../transcripts/json.ts';
import type { Session } from './session.ts';
import type { Unfinished } from './unfinished.ts';

/** Keys that have had no effect by then never will. */
const EFFECT_LIMIT_MS = 10_000;
const POLL_MS = 30;
/** An engine ignores keys for a moment after it opens a list. */
export const PAUSE_MS = 750;

/** What a card may offer of a list, each with its place there. */
export function offeredBy({
  options,
  cancel,
}: ScreenList): (ListDialog['options'][number] & { index: number | 'cancel' })[] {
  const listed = options.flatMap(({ needsTerminal, ...option }, index) => (needsTerminal ? [] : { ...option, index }));
  return maskAll([...listed, ...(cancel ? [{ label: cancel, index: 'cancel' as const }] : [])]);
}

/** A list as it may leave the machine. Its id is the same at any width of the terminal. */
export function describeList(list: ScreenList): ListDialog {
  const { title, text, plan } = list;
  const shown = {
    ...maskAll({ title, text, plan }),
    options: offeredBy(list).map(({ index: _, ...option }) => option),
  };
  return { id: digest(JSON.stringify(shown).replace(/\\n|\s/g, '')), ...shown };
}

export function dialogIsGone(): Failure {
  return new Failure('conflict', 'That dialog has closed or changed, so nothing was chosen.');
}

function inUse(): Failure {
  return new Failure(
    'busy',
    'Someone is typing in the terminal, so Farhand stopped pressing keys. Look there, or try again.',
  );
}

export class TerminalControls implements Controls {
  readonly #session: Session;
  readonly #first: Observation;
  readonly #mode: string | undefined;
  #needsPause = false;

  /** A key that a person presses after `first` stops everything. `mode` is the one that these keys lead to, if any. */
  constructor(session: Session, first: Observation, mode?: string) {
    this.#mode = mode;
    this.#session = session;
    this.#first = first;
  }

  async look(): Promise<Observation> {
    const seen = (await this.#session.observe()) ?? this.#first;
    if (seen.state.keyAt !== this.#first.state.keyAt) throw inUse();
    return seen;
  }

  async press(keys: string): Promise<void> {
    await this.#pause();
    this.#needsPause = keys === KEYS.enter || keys === KEYS.esc || /^\w$/.test(keys);
    const { taken } = await this.#session.request('erase', { keys, keyAt: this.#first.state.keyAt });
    if (!taken) throw inUse();
  }

  async enter(command: string, readBox: (seen: Observation) => string | undefined, pauseMs = 0): Promise<void> {
    await this.note({ mode: this.#mode, typed: command.length + 1 });
    // Pasted, since an engine may take an Enter that follows quick keys for a line break.
    await this.press(`\x1b[200~${command} \x1b[201~`);
    await this.until(`show ${command}`, (seen) => readBox(seen)?.trim().startsWith(command));
    await sleep(pauseMs);
    await this.press(KEYS.enter);
    await this.note({ mode: this.#mode, entered: true });
  }

  /** Lets the next daemon finish, if this one is killed. */
  async note(payload: Unfinished): Promise<void> {
    await this.#session.request('hook', { name: STEERING_HOOK, payload });
  }

  async until<Found>(what: string, find: (seen: Observation) => Found | undefined | false): Promise<Found> {
    for (const deadline = performance.now() + EFFECT_LIMIT_MS; performance.now() < deadline; await sleep(POLL_MS)) {
      const found = find(await this.look());
      if (found !== undefined && found !== false) return found;
    }
    throw new Failure('conflict', `${this.#session.engine.label} did not ${what}. Look at its terminal.`);
  }

  async choose(list: ScreenList, index: number | 'cancel'): Promise<void> {
    const { id } = describeList(list);
    const same = (seen: Observation): ScreenList | undefined => {
      const shown = this.#session.engine.readDialog?.(seen);
      return shown && describeList(shown).id === id ? shown : undefined;
    };
    await this.#pause();
    let shown = same(await this.look());
    if (!shown) throw dialogIsGone();
    // One step at a time, so that each key is known to land in this list. It may never pass the option twice.
    for (let steps = 0; index !== 'cancel' && shown.cursor !== index; steps++) {
      if (steps === list.options.length)
        throw new Failure('conflict', 'That option cannot be chosen. Look at the terminal.');
      const from: number = shown.cursor;
      await this.press(from < index ? KEYS.down : KEYS.up);
      shown = await this.until('move to that option', (seen) => (same(seen)?.cursor === from ? undefined : same(seen)));
    }
    await this.press(index === 'cancel' ? KEYS.esc : (shown.confirm ?? KEYS.enter));
    await this.until('take that option', (seen) => !same(seen));
  }

  async #pause(): Promise<void> {
    if (this.#needsPause) await sleep(PAUSE_MS);
    this.#needsPause = false;
  }
}
