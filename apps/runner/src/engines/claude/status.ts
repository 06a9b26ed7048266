import type { Activity, Hold, Notice } from '@farhand/protocol';
import { STATUS_FILE_HOOK } from '../../host/contract.ts';
import { elapsed } from '../../os/elapsed.ts';
import { statusWithoutBox } from '../box-status.ts';
import type { Observation, Status } from '../engine.ts';
import { readInputBox } from './input-box.ts';
import { secondWriterRefusal } from './own-args.ts';
import { type ProcessFile, processFilePath, readProcessFile } from './process-file.ts';

/** An offer can open about 100 ms after SessionStart, with the status reading `idle` until it does. */
const READY_AFTER_MS = 600;
/** After this, an idle status is the end of a turn and not a gap before a start-up dialog. */
const STARTUP_MS = 5000;
/** How long SessionStart is waited for, once the status file names a conversation, before hooks count as off. */
const HOOK_WAIT_MS = 3000;
/** As above, where hooks have been heard, or there is no status file to go by either. */
const LONG_HOOK_WAIT_MS = 10_000;
/** A prompt that did not enter is put back in the box as the status turns idle, and drawn a little later. */
const RETURN_MS = 300;
/** For this long after a key, the box counts as holding a draft: the key may not be drawn yet. */
const KEY_GRACE_MS = 1000;

/** `shell` is idle, with a background command running. */
const ACTIVITIES: Record<string, Activity> = { idle: 'idle', shell: 'idle', busy: 'working', waiting: 'waiting' };
const UNKNOWN: Notice = {
  code: 'conversation_unknown',
  text: "Claude Code's hooks are silent and this process has no status file, so Farhand cannot tell which conversation it is in. The terminal works, but the timeline stays empty and messages cannot be confirmed. Turn off disableAllHooks, or have the script that starts claude use exec.",
};

/** The hooks' caller comes first, since the process that was launched may be a wrapper script. */
export function ownProcessFile({ record, process, hooks }: Observation): string {
  return processFilePath(record.engineHome ?? '', hooks.get('SessionStart')?.caller ?? process.pid);
}

function readOwnFile(seen: Observation): ProcessFile | undefined {
  const file = readProcessFile(ownProcessFile(seen));
  // An earlier process with this pid may have left it.
  return (file?.startedAt ?? seen.now) < seen.record.createdAt ? undefined : file;
}

/** When the conversation that it is in became known, which is later than `now` while that is awaited. */
function knownAt({ hooks, record, state }: Observation, file: ProcessFile | undefined): number {
  const [start, report] = [hooks.get('SessionStart'), hooks.get(STATUS_FILE_HOOK)];
  if (start) {
    const isCurrent = !file || file.sessionId === start.payload.session_id;
    return isCurrent ? start.at : Math.max(start.at, file.sessionSince ?? 0) + LONG_HOOK_WAIT_MS;
  }
  if (!file) return Math.max(record.createdAt, state.keyAt) + LONG_HOOK_WAIT_MS;
  if (report?.payload.sessionId !== file.sessionId) return Number.POSITIVE_INFINITY;
  return Math.max((file.startedAt ?? record.createdAt) + HOOK_WAIT_MS, file.sessionSince ?? 0);
}

function holdAtPrompt({ state, now }: Observation, hasDraft: boolean, isInTurn: boolean): Hold | null {
  if (state.typing) return 'turn';
  if (hasDraft || elapsed(now, state.keyAt) < KEY_GRACE_MS) return 'draft';
  return isInTurn ? 'turn' : null;
}

export function readStatus(seen: Observation): Status {
  const { state, hooks, now } = seen;
  const file = readOwnFile(seen);
  const activity = ACTIVITIES[file?.status ?? ''] ?? 'unknown';
  const box = readInputBox(state.rows);
  const startedAt = knownAt(seen, file);

  const mustStop = file && secondWriterRefusal(seen, file);
  if (mustStop) return { activity, hold: 'starting', mustStop };
  if (activity === 'waiting') return { activity, hold: 'dialog' };
  // No wait is this long, so a later time is from before the clock was set back.
  const isAwaited =
    startedAt === Number.POSITIVE_INFINITY || (now < startedAt && startedAt - now <= 2 * LONG_HOOK_WAIT_MS);
  if (box === 'absent') return statusWithoutBox(seen, { activity, readyAt: isAwaited ? undefined : startedAt });
  if (isAwaited) return { activity, hold: 'starting' };

  const changedAt = file?.statusUpdatedAt ?? 0;
  const isStartingUp = elapsed(now, startedAt) < STARTUP_MS && !hooks.has('UserPromptSubmit') && !file?.promptedAt;
  const steadyFrom = Math.max(startedAt, isStartingUp ? changedAt : 0);
  if (activity !== 'working' && elapsed(now, steadyFrom) < READY_AFTER_MS) return { activity, hold: 'starting' };
  const hold = holdAtPrompt(seen, box !== 'empty', activity === 'working' || elapsed(now, changedAt) < RETURN_MS);
  return { activity, hold, notice: file || hooks.has('SessionStart') ? undefined : UNKNOWN };
}

export function runningJob(seen: Observation): string | undefined {
  const tasks = seen.hooks.get('Stop')?.payload.background_tasks;
  const isRunning = (Array.isArray(tasks) && tasks.length > 0) || readOwnFile(seen)?.status === 'shell';
  return isRunning ? 'Claude Code has a background task running.' : undefined;
}
