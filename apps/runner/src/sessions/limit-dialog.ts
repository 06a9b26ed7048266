import { setTimeout as sleep } from 'node:timers/promises';
import type { Observation } from '../engines/engine.ts';
import { elapsed } from '../os/elapsed.ts';
import { PAUSE_MS, TerminalControls } from './controls.ts';
import type { Session } from './session.ts';

/** Whoever is at the terminal has this long after their last key to answer for themselves. */
const OWN_ANSWER_MS = 30_000;

/** An engine's own dialog about a usage limit would hold up the retry at its reset, so Farhand closes it. */
export async function closeLimitDialog(session: Session, seen: Observation): Promise<void> {
  const { engine } = session;
  if (elapsed(seen.now, seen.state.keyAt) < OWN_ANSWER_MS || engine.status(seen).activity !== 'waiting') return;
  const list = engine.readDialog?.(seen);
  const stop = list?.stop;
  if (!list || stop === undefined) return;
  await session.pressingKeys(async () => {
    await sleep(PAUSE_MS);
    await new TerminalControls(session, seen).choose(list, stop);
  });
}
