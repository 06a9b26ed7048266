import type { NewEvent } from '@farhand/protocol';
import type { Evidence } from '../transcripts/format.ts';
import type { Progress } from './progress.ts';

/** The daemon journals the keys that it is about to press as a call of this hook, and their end as an empty one. */
export const STEERING_HOOK = 'Steering';

/** For keys whose end was never journaled. */
const LONGEST_MS = 60_000;
/** An engine records a command as its list closes, or just after. */
const RECORD_LAG_MS = 1000;

export function noteSteering(progress: Progress, payload: object, at: number): void {
  if ('typed' in payload) progress.ownCommand = { from: at, to: at + LONGEST_MS };
  else if (progress.ownCommand && !('entered' in payload))
    progress.ownCommand.to = Math.min(progress.ownCommand.to, at + RECORD_LAG_MS);
}

/** Whether this is a command that Farhand typed to change a setting, or its output. No person wrote either. */
export function isOwnCommand(progress: Progress, { type, at }: NewEvent, proof: Evidence | undefined): boolean {
  const { ownCommand } = progress;
  if (!ownCommand || Date.parse(at) < ownCommand.from) return false;
  if (!ownCommand.isRecorded && proof?.kind === 'command' && Date.parse(at) <= ownCommand.to) {
    ownCommand.isRecorded = true;
    return true;
  }
  progress.ownCommand = undefined;
  return ownCommand.isRecorded === true && type === 'command.output';
}
