import type { Activity } from '@farhand/protocol';
import type { InputBox } from '../host/contract.ts';
import { readBox } from '../host/input-box.ts';
import type { Observation, Status } from './engine.ts';

/** A screen with no input box that has kept still this long is waiting for a person. */
const DIALOG_STILL_MS = 1000;
/** A key may not be drawn yet, and the next may be on its way. */
const KEY_GRACE_MS = 1000;
/** Start-up dialogs can open just after the engine first says that it is ready. */
const READY_AFTER_MS = 600;

export interface Report {
  /** What the engine says of itself. */
  activity: Activity;
  /** When it came to be in its present conversation, if it has yet. */
  readyAt: number | undefined;
}

/** The status of an agent that reports its activity, and whose dialogs take the place of its input box. */
export function boxStatus({ state, now }: Observation, box: InputBox, { activity, readyAt }: Report): Status {
  if (activity === 'waiting') return { activity, hold: 'dialog' };
  const content = readBox(box, state.rows);
  if (content === 'absent') {
    const isStill = state.rows.some(({ text }) => text.trim() !== '') && now - state.outputAt >= DIALOG_STILL_MS;
    if (isStill && activity !== 'working') return { activity: 'waiting', hold: 'dialog' };
    return { activity, hold: readyAt === undefined ? 'starting' : 'dialog' };
  }
  if (readyAt === undefined || state.takesPastes === false || now - readyAt < READY_AFTER_MS)
    return { activity, hold: 'starting' };
  if (state.typing) return { activity, hold: 'turn' };
  if (content === 'filled' || now - state.keyAt < KEY_GRACE_MS) return { activity, hold: 'draft' };
  return { activity, hold: activity === 'working' ? 'turn' : null };
}
