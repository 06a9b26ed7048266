import { setTimeout as sleep } from 'node:timers/promises';
import type { RunRow } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { deliverSoon } from '../messages/deliver.ts';
import { attempt } from '../platform/attempt.ts';
import { type OrgContext, transact } from '../platform/context.ts';
import { lockSession } from '../sessions/find.ts';
import { endRun } from './interrupt.ts';
import { CHECKING, type Due, reviewRun } from './review.ts';
import { activeRun, changeRun } from './store.ts';
import { verdictOn } from './verdict.ts';

/** An agent's status can read idle for a moment in the middle of a turn. */
const TURN_SETTLE_MS = 1000;
const CHECK_DEADLINE_MS = 20_000;
const UNVERIFIED =
  'The agent finished its turn, but this is unverified: the repo has no check. Add one with `farhand repo add PATH --check COMMAND`.';

/** Takes a session's run as far as it can go now. Whatever it then waits for wakes it again. */
export async function advanceRun(ctx: OrgContext, sessionId: string): Promise<void> {
  for (let settledFor: string | undefined; !ctx.stopping.aborted; ) {
    const due = await transact(ctx, (tx) => reviewRun(tx, ctx, sessionId));
    if (!due) return deliverSoon(ctx, sessionId);
    if (settledFor === due.run.messageId) settledFor = (await check(ctx, due)) ? settledFor : undefined;
    else settledFor = await sleep(TURN_SETTLE_MS, due.run.messageId);
  }
}

/** True while the check is still running. The step's message id names it, so asking again starts no second one. */
async function check(ctx: OrgContext, { run, session, repoPath }: Due): Promise<boolean> {
  await apply(ctx, run, { state: 'running', reason: CHECKING });
  const params = { sessionId: session.id, repoPath, checkId: run.messageId };
  const answer = await attempt(ctx.links.ask(session.runnerId, 'check.run', params, CHECK_DEADLINE_MS));
  if (answer instanceof Failure) {
    if (answer.code !== 'runner_offline')
      await apply(ctx, run, { state: 'failed', reason: `The check could not run. ${answer.message}` });
    return false;
  }
  if (answer.state === 'none') await apply(ctx, run, { state: 'done', reason: UNVERIFIED });
  if (answer.state === 'finished') await apply(ctx, run, verdictOn(run, answer));
  return answer.state === 'running';
}

/** Unless the run was paused, stopped or moved on meanwhile. */
async function apply(
  ctx: OrgContext,
  { sessionId, messageId }: RunRow,
  changes: Pick<RunRow, 'state' | 'reason'> & Partial<RunRow>,
): Promise<void> {
  await transact(ctx, async (tx) => {
    await lockSession(tx, sessionId);
    const run = await activeRun(tx, sessionId);
    if (!run || run.paused || run.messageId !== messageId) return;
    await (changes.state === 'running' ? changeRun(tx, run, changes) : endRun(tx, sessionId, changes));
  });
}
