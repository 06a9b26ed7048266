import type { Activity } from '@farhand/protocol';
import type { InputBox, Signal } from '../../host/contract.ts';
import { asString } from '../../transcripts/json.ts';
import { boxStatus } from '../box-status.ts';
import type { Observation, Status } from '../engine.ts';
import { isSwitching } from '../switching.ts';
import { START_HOOK } from './hook-args.ts';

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

/** The id, or the start of the id, of the conversation that was named last. */
export function threadOf(hooks: Observation['hooks']): string | undefined {
  const last = [...hooks.values()].findLast(({ name }) => name === 'thread' || name === START_HOOK);
  return last && asString(last.payload.value ?? last.payload.session_id);
}

export function readStatus(seen: Observation): Status {
  const { hooks } = seen;
  const isAtStartupDialog = hooks.get('startup')?.payload.value === 'blocked';
  const activity = isAtStartupDialog
    ? 'waiting'
    : (ACTIVITIES[String(hooks.get('status')?.payload.value)] ?? 'unknown');
  const namedAt = hooks.get('thread')?.at;
  // While Codex changes conversation, it keeps what is typed and drops the Enter after it.
  return boxStatus(seen, BOX, { activity, readyAt: isSwitching(seen, SWITCH_COMMAND, namedAt) ? undefined : namedAt });
}

export function runningJob({ state }: Observation): string | undefined {
  const isRunning = state.rows.some(({ text }) => /\d+ background terminals? running/.test(text));
  return isRunning ? 'Codex has a background terminal running.' : undefined;
}
