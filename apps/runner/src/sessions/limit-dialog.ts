import { setTimeout as sleep } from 'node:timers/promises';
import type { Observation, ScreenList } from '../engines/engine.ts';
import { elapsed } from '../os/elapsed.ts';
import { PAUSE_MS, TerminalControls } from './controls.ts';
import type { Session } from './session.ts';

/** Whoever is at the terminal has this long after their last key to answer for themselves. */
const OWN_ANSWER_MS = 30_000;

function unattendedLimit({ engine }: Session, seen: Observation): ScreenList | undefined {
  if (elapsed(seen.now, seen.state.keyAt) < OWN_ANSWER_MS || engine.status(seen).activity !== 'waiting')
    return undefined;
  const list = engine.readDialog?.(seen);
  return list?.stop === undefined ? undefined : list;
}

/** An engine's own dialog about a usage limit would hold up the retry at its reset, so Farhand closes it. */
export async function closeLimitDialog(session: Session, seen: Observation): Promise<void> {
  const list = unattendedLimit(session, seen);
  if (!list) return;
  await session.pressingKeys(async () => {
    await sleep(PAUSE_MS);
    await new TerminalControls(session, seen).choose(list, list.stop ?? 'cancel');
  });
}
