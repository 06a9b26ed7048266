import type { Activity } from '@farhand/protocol';
import type { InputBox, Signal } from '../../host/contract.ts';
import { elapsed } from '../../os/elapsed.ts';
import { boxStatus } from '../box-status.ts';
import type { Observation, Status } from '../engine.ts';

export const SIGNALS: Signal[] = [
  { name: 'status', codes: [7501], pattern: String.raw`^state=(\w{1,20})(?!.*:id=)` },
  // A report with an id is about a start-up dialog, and is withdrawn by itself.
  { name: 'startup', codes: [7501], pattern: String.raw`^state=(\w{1,20}).*:id=startup/` },
  // Codex cuts the id short. What is left holds its millisecond and over 40 random bits.
  { name: 'thread', codes: [0, 2], pattern: '([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{5})' },
];

/** Between two rules at the foot of the screen, with only the footer below. */
export const BOX: InputBox = {
  present: String.raw`(?:^|\n)─{8,}\n([›!].*(?:\n(?!─).*)*)\n─{8,}(?:\n(?![─›]).*){0,6}$`,
  empty: '^›(?: Ask Codex to do anything)?$',
};

const ACTIVITIES: Record<string, Activity> = {
  idle: 'idle',
  done: 'idle',
  error: 'idle',
  working: 'working',
  blocked: 'waiting',
};

export const SWITCH_COMMAND = /^\/(?:new|clear|resume|fork)(?:\s|$)/;
/** A command that fails, such as a resume of an unknown id, names no new conversation. */
const SWITCH_LIMIT_MS = 10_000;

/** While Codex changes conversation, it keeps what is typed and drops the Enter after it. */
function isSwitching({ lastMessage, hooks, state, now }: Observation): boolean {
  if (!lastMessage?.command || lastMessage.refused || !SWITCH_COMMAND.test(lastMessage.text)) return false;
  const { at } = lastMessage;
  return at > Math.max(hooks.get('thread')?.at ?? 0, state.keyAt) && elapsed(now, at) < SWITCH_LIMIT_MS;
}

export function readStatus(seen: Observation): Status {
  const { hooks } = seen;
  const isAtStartupDialog = hooks.get('startup')?.payload.value === 'blocked';
  const activity = isAtStartupDialog
    ? 'waiting'
    : (ACTIVITIES[String(hooks.get('status')?.payload.value)] ?? 'unknown');
  return boxStatus(seen, BOX, { activity, readyAt: isSwitching(seen) ? undefined : hooks.get('thread')?.at });
}

export function runningJob({ state }: Observation): string | undefined {
  const isRunning = state.rows.some(({ text }) => /\d+ background terminals? running/.test(text));
  return isRunning ? 'Codex has a background terminal running.' : undefined;
}
