import type { Activity } from '@farhand/protocol';
import type { InputBox } from '../host/contract.ts';
import { readBox } from '../host/drivers/pty/input-box.ts';
import { elapsed } from '../os/elapsed.ts';
import type { Observation, Status } from './engine.ts';

/** A screen with no input box that has kept still this long is waiting for a person. */
const DIALOG_STILL_MS = 1000;
/** As above, for a program that has not begun to read keys, and is more likely to be loading. */
const LOADING_STILL_MS = 10_000;
/** An engine can say that it is ready this long before it has drawn its box. */
const FIRST_DRAW_MS = 15_000;
/** For this long after a key, the box counts as holding a draft: the key may not be drawn yet. */
const KEY_GRACE_MS = 1000;
/** Start-up dialogs can open just after the engine first says that it is ready. */
const READY_AFTER_MS = 600;

export interface Report {
  /** What the engine says of itself. */
  activity: Activity;
  /** When it entered its present conversation. Undefined if it has not yet. */
  readyAt: number | undefined;
}

/** With no input box on its screen, an agent is either at a dialog or still starting. */
export function statusWithoutBox({ state, lastMessage, now }: Observation, { activity, readyAt }: Report): Status {
  const stillMs = !lastMessage && state.takesPastes === false ? LOADING_STILL_MS : DIALOG_STILL_MS;
  const isStill = state.rows.some(({ text }) => text.trim() !== '') && elapsed(now, state.outputAt) >= stillMs;
  if (isStill && activity !== 'working') return { activity: 'waiting', hold: 'dialog' };
  const isStarting = readyAt === undefined || (!lastMessage && elapsed(now, readyAt) < FIRST_DRAW_MS);
  return { activity, hold: isStarting ? 'starting' : 'dialog' };
}

/** The status of an agent that reports its activity, and whose dialogs take the place of its input box. */
export function boxStatus(seen: Observation, box: InputBox, { activity, readyAt }: Report): Status {
  const { state, now } = seen;
  if (activity === 'waiting') return { activity, hold: 'dialog' };
  const content = readBox(box, state.rows);
  if (content === 'absent') return statusWithoutBox(seen, { activity, readyAt });
  if (readyAt === undefined || state.takesPastes === false || elapsed(now, readyAt) < READY_AFTER_MS)
    return { activity, hold: 'starting' };
  if (state.typing) return { activity, hold: 'turn' };
  if (content === 'filled' || elapsed(now, state.keyAt) < KEY_GRACE_MS) return { activity, hold: 'draft' };
  return { activity, hold: activity === 'working' ? 'turn' : null };
}
