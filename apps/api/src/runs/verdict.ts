import { createHash } from 'node:crypto';
import type { RunRow } from '@farhand/db';
import { type Result, type RunnerMethods, storable } from '@farhand/protocol';

export type FinishedCheck = Extract<Result<RunnerMethods, 'check.run'>, { state: 'finished' }>;

const SAME_FAILURE_LIMIT = 3;
const QUOTED_CHARACTERS = 300;
/** Durations and times of day, which differ between two runs that fail in the same way. */
const TIMINGS =
  /\d+(?:\.\d+)?\s?(?:ms|[µmn]?s|m|sec(?:onds)?)\b|\d\d?:\d\d:\d\d(?:\.\d+)?|(?<=duration\w*:? +)[\d.]+/gi;

function fingerprintOf({ exitCode, output }: FinishedCheck): string {
  return createHash('sha256')
    .update(`${exitCode} ${output.replace(TIMINGS, '')}`)
    .digest('hex');
}

/** What a finished check means for a run: its end, or its next step. */
export function verdictOn(run: RunRow, check: FinishedCheck): Pick<RunRow, 'state' | 'reason'> & Partial<RunRow> {
  const [command, output] = [storable(check.command), storable(check.output).trim()];
  if (check.exitCode === 0) return { state: 'done', verified: true, reason: `The check passed: \`${command}\`.` };

  const failure = fingerprintOf(check);
  const failureRepeats = failure === run.failure ? run.failureRepeats + 1 : 1;
  const how = check.exitCode === null ? 'did not finish' : `exited with code ${check.exitCode}`;
  const last = `\`${command}\` ${how}${output && `, and ended with:\n${storable(output.slice(-QUOTED_CHARACTERS))}`}`;
  if (failureRepeats >= SAME_FAILURE_LIMIT) {
    return {
      state: 'failed',
      reason: `The check failed in the same way ${SAME_FAILURE_LIMIT} times in a row. ${last}`,
    };
  }
  if (run.steps >= run.maxSteps) {
    return {
      state: 'failed',
      reason: `It reached its limit of ${run.maxSteps} steps with the check still failing. ${last}`,
    };
  }
  const prompt = `The repo's check, \`${command}\`, ${how}. Its output ends with:\n\n${output}\n\nFix the cause. I will run the check again when your turn ends.`;
  return {
    state: 'running',
    reason: 'The check failed, so its output goes back to the agent.',
    steps: run.steps + 1,
    prompt,
    messageId: null,
    failure,
    failureRepeats,
  };
}
