import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, type ListDialog, maskAll } from '@farhand/protocol';
import type { Controls, Observation, ScreenList } from '../engines/engine.ts';
import { digest } from '../transcripts/json.ts';
import type { Session } from './session.ts';

/** Keys that have had no effect by then never will. */
const EFFECT_LIMIT_MS = 10_000;
const POLL_MS = 30;
const [UP, DOWN, ENTER] = ['\x1b[A', '\x1b[B', '\r'];

/** A list as it may leave the machine. */
export function describeList({ title, text, plan, options }: ScreenList): ListDialog {
  const shown = maskAll({ title, text, plan, options });
  return { id: digest(JSON.stringify(shown)), ...shown };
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

  /** A key that a person presses after `first` stops everything. */
  constructor(session: Session, first: Observation) {
    this.#session = session;
    this.#first = first;
  }

  async look(): Promise<Observation> {
    const seen = (await this.#session.observe()) ?? this.#first;
    if (seen.state.keyAt !== this.#first.state.keyAt) throw inUse();
    return seen;
  }

  async press(keys: string): Promise<void> {
    const { taken } = await this.#session.request('erase', { keys, keyAt: this.#first.state.keyAt });
    if (!taken) throw inUse();
  }

  async until<Found>(what: string, find: (seen: Observation) => Found | undefined | false): Promise<Found> {
    for (const deadline = performance.now() + EFFECT_LIMIT_MS; performance.now() < deadline; await sleep(POLL_MS)) {
      const found = find(await this.look());
      if (found !== undefined && found !== false) return found;
    }
    throw new Failure('conflict', `${this.#session.engine.label} did not ${what}. Look at its terminal.`);
  }

  async choose(list: ScreenList, index: number): Promise<void> {
    const { id } = describeList(list);
    const same = (seen: Observation): ScreenList | undefined => {
      const shown = this.#session.engine.readDialog?.(seen);
      return shown && describeList(shown).id === id ? shown : undefined;
    };
    let shown = same(await this.look());
    if (!shown) throw dialogIsGone();
    // One step at a time, so that each key is known to land in this list. It may never pass the option twice.
    for (let steps = 0; shown.cursor !== index; steps++) {
      if (steps === list.options.length)
        throw new Failure('conflict', 'That option cannot be chosen. Look at the terminal.');
      const from: number = shown.cursor;
      await this.press(from < index ? DOWN : UP);
      shown = await this.until('move to that option', (seen) => (same(seen)?.cursor === from ? undefined : same(seen)));
    }
    await this.press(shown.confirm ?? ENTER);
    await this.until('take that option', (seen) => !same(seen));
  }
}
