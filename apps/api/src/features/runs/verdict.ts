import { createHash } from 'node:crypto';
import type { RunRow } from '@farhand/db';
import { type LastTurn, type Result, type RunnerMethods, storable } from '@farhand/protocol';
import { excerpt } from '../../platform/wording.ts';

export type FinishedCheck = Extract<Result<RunnerMethods, 'check.run'>, { state: 'finished' }>;

export type Verdict = Pick<RunRow, 'state' | 'reason'> & Partial<RunRow>;

const UNVERIFIED =
  'The agent finished its turn, but this is unverified: the repo has no check. Add one with `farhand repo add PATH --check COMMAND`.';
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

/** A check may have passed all along, so it says nothing of a turn that did not run. */
export function afterError(error: string): Verdict {
  return {
    state: 'failed',
    reason: `The agent's turn ended in an error: ${excerpt(error.trim(), 2 * QUOTED_CHARACTERS)}`,
  };
}

/** A run that ends with its files as they were says so first. */
export function noteFiles({ filesAtStart }: RunRow, verdict: Verdict, files: string | null): Verdict {
  if (verdict.state === 'running' || files === null || files !== filesAtStart) return verdict;
  return { ...verdict, changedNothing: true, reason: `It changed no file. ${verdict.reason}` };
}

/** What a turn and its check mean for a run: its end, or its next step. `check` is undefined if the repo has none. */
export function verdictOn(run: RunRow, { outcome }: LastTurn, check: FinishedCheck | undefined): Verdict {
  if (check && check.exitCode !== 0) return afterFailedCheck(run, check);
  const passed = check && `The check passed: \`${storable(check.command)}\`.`;
  if (outcome === 'interrupted') {
    const reason = `The agent's turn was interrupted, so the work may be unfinished. ${passed ?? ''}`.trim();
    return { state: 'stopped', reason };
  }
  return passed ? { state: 'done', verified: true, reason: passed } : { state: 'done', reason: UNVERIFIED };
}

function afterFailedCheck(run: RunRow, check: FinishedCheck): Verdict {
  const [command, output] = [storable(check.command), storable(check.output).trim()];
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
