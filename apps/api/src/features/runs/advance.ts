import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '@farhand/protocol';
import { attempt } from '../../platform/attempt.ts';
import type { OrgContext } from '../../session/context.ts';
import { withSession } from '../../session/with-session.ts';
import { hashFiles } from './files.ts';
import { type FinishedStep, findFinishedStep } from './next-step.ts';
import { endRun } from './pause-and-end.ts';
import { activeRun, changeRun } from './store.ts';
import { lastTurnEnd } from './turn-end.ts';
import { afterError, noteFiles, UNANSWERED, type Verdict, verdictOn } from './verdict.ts';

/** An agent's status can read idle for a moment in the middle of a turn. */
const TURN_SETTLE_MS = 1000;
/** How often, a second apart, an idle agent must be seen with no answer to be taken to have none. */
const LOOKS_FOR_AN_ANSWER = 10;
const CHECK_DEADLINE_MS = 20_000;

/** Takes a session's run as far as it can go now. Whatever it then waits for wakes it again. */
export async function advanceRun(ctx: OrgContext, sessionId: string): Promise<void> {
  let looks = 0;
  for (let settled: { messageId: string; files: string | null } | undefined; !ctx.stopping.aborted; ) {
    const step = await withSession(ctx, sessionId, findFinishedStep);
    if (!step) return;
    looks = step.turn.outcome === 'unanswered' ? looks + 1 : 0;
    if (looks > 0 && looks < LOOKS_FOR_AN_ANSWER) {
      await sleep(TURN_SETTLE_MS);
      continue;
    }
    const { messageId, filesAtStart } = step.run;
    if (settled?.messageId !== messageId) {
      await sleep(TURN_SETTLE_MS);
      // Before the check, which may write files of its own.
      settled = { messageId, files: filesAtStart && (await hashFiles(ctx, step.session)) };
      continue;
    }
    const verdict = await judge(ctx, step);
    if (verdict === 'checking') continue;
    if (verdict) await apply(ctx, step, noteFiles(step.run, verdict, settled.files));
    settled = undefined;
  }
}

/** Undefined if the machine could not check now. The step's message id names the check, so asking again starts no second. */
async function judge(ctx: OrgContext, step: FinishedStep): Promise<Verdict | 'checking' | undefined> {
  const { run, session, repoPath, turn } = step;
  if (turn.outcome === 'failed') return afterError(turn.error);
  if (turn.outcome === 'unanswered') return UNANSWERED;
  await apply(ctx, step, { state: 'running', reason: 'Running the check.' });
  const params = { sessionId: session.id, repoPath, checkId: run.messageId };
  const answer = await attempt(ctx.links.ask(session.runnerId, 'check.run', params, CHECK_DEADLINE_MS));
  if (answer instanceof Failure) {
    if (answer.code === 'runner_offline') return undefined;
    return { state: 'failed', reason: `The check could not run. ${answer.message}` };
  }
  if (answer.state === 'running') return 'checking';
  if (answer.state === 'busy') return undefined;
  return verdictOn(run, turn, answer.state === 'finished' ? answer : undefined);
}

/** Unless the run was paused, stopped or moved on meanwhile, or later events show that its turn ended otherwise. */
async function apply(
  ctx: OrgContext,
  { run: { sessionId, messageId }, turn }: FinishedStep,
  verdict: Verdict,
): Promise<void> {
  await withSession(ctx, sessionId, async (session) => {
    const run = await activeRun(session);
    if (!run || run.paused || run.messageId !== messageId) return;
    if ((await lastTurnEnd(session.tx, sessionId, messageId)).outcome !== turn.outcome) return;
    await (verdict.state === 'running' ? changeRun(session, run, verdict) : endRun(session, verdict));
  });
}
