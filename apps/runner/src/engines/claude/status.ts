import type { Activity } from '@farhand/protocol';
import type { HostState } from '../../host/contract.ts';
import type { Observation, Status } from '../engine.ts';
import { processFilePath, readProcessFile } from './process-file.ts';

/** An offer can open about 100 ms after SessionStart, with the status reading `idle` until it does. */
const READY_AFTER_MS = 600;
/** After this, an idle status is the end of a turn and not a gap before a start-up dialog. */
const STARTUP_MS = 5000;
/** A screen with no input box that has kept still this long is waiting for a person. */
const DIALOG_STILL_MS = 1000;
/** A key may not be drawn yet, and the next may be on its way. */
const KEY_GRACE_MS = 1000;

const ACTIVITIES: Record<string, Activity> = { idle: 'idle', busy: 'working', waiting: 'waiting' };
const RULE = /^─{4}/;

/** The box is read from the screen, since Claude Code itself puts text back in it, as after Esc. */
export function readInputBox(rows: HostState['rows']): 'absent' | 'empty' | 'draft' {
  const top = rows.findLastIndex(({ text }, index) => RULE.test(text) && /^[❯>!]/.test(rows[index + 1]?.text ?? ''));
  const bottom = rows.findIndex(({ text }, index) => index > top && RULE.test(text));
  const [first, ...others] = top === -1 || bottom === -1 ? [] : rows.slice(top + 1, bottom);
  if (!first) return 'absent';
  const typed = first.solid.slice(2);
  // The cursor is drawn solid on a placeholder's first letter.
  const isPlaceholder = typed.length <= 1 && first.text.trimEnd().length > 3;
  const isEmpty = (typed === '' || isPlaceholder) && others.every(({ solid }) => solid === '');
  return isEmpty && !first.text.startsWith('!') ? 'empty' : 'draft';
}

export function ownProcessFile({ record, process }: Observation): string {
  return processFilePath(record.engineHome ?? '', process.pid);
}

export function readStatus(seen: Observation): Status {
  const { state, hooks, now } = seen;
  const file = readProcessFile(ownProcessFile(seen));
  const activity = ACTIVITIES[file?.status ?? ''] ?? 'unknown';
  const box = readInputBox(state.rows);
  const startedAt = hooks.get('SessionStart')?.at;

  if (activity === 'waiting') return { activity, hold: 'dialog' };
  if (box === 'absent') {
    const isDrawn = state.rows.some(({ text }) => text !== '');
    if (isDrawn && now - state.outputAt >= DIALOG_STILL_MS && activity !== 'working') {
      return { activity: 'waiting', hold: 'dialog' };
    }
    return { activity, hold: startedAt === undefined ? 'starting' : 'dialog' };
  }
  if (startedAt === undefined) return { activity, hold: 'starting' };

  const isStartingUp = now - startedAt < STARTUP_MS && !hooks.has('UserPromptSubmit');
  const steadyFrom = Math.max(startedAt, isStartingUp ? (file?.statusUpdatedAt ?? 0) : 0);
  if (activity !== 'working' && now - steadyFrom < READY_AFTER_MS) return { activity, hold: 'starting' };
  if (state.typing) return { activity, hold: 'turn' };
  if (box === 'draft' || now - state.keyAt < KEY_GRACE_MS) return { activity, hold: 'draft' };
  return { activity, hold: activity === 'working' ? 'turn' : null };
}
