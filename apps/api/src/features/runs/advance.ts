import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '@farhand/protocol';
import { attempt } from '../../platform/attempt.ts';
import type { OrgContext } from '../../session/context.ts';
import { withSession } from '../../session/with-session.ts';
import { hashFiles } from './files.ts';
import { type FinishedStep, findFinishedStep } from './next-step.ts';
import { endRun } from './pause-and-end.ts';
import { activeRun, changeRun } from './store.ts';
import { afterError, noteFiles, type Verdict, verdictOn } from './verdict.ts';

const CHECK_DEADLINE_MS = 20_000;
/** When the machine cannot check, a report of why is on its way. */
const RETRY_MS = 1000;

/** Takes a session's run as far as it can go now. Whatever it then waits for wakes it again. */
export async function advanceRun(ctx: OrgContext, sessionId: string): Promise<void> {
  for (let finished: { turnId: string; files: string | null } | undefined; !ctx.stopping.aborted; ) {
    const step = await withSession(ctx, sessionId, findFinishedStep);
    if (!step) return;
    // Before the check, which may write files of its own.
    if (finished?.turnId !== step.turn.id)
      finished = { turnId: step.turn.id, files: step.run.filesAtStart && (await hashFiles(ctx, step.session)) };
    const verdict = await judge(ctx, step);
    if (verdict === 'checking') continue;
    if (!verdict) await sleep(RETRY_MS);
    else await apply(ctx, step, { waits: 0, ...noteFiles(step.run, verdict, finished.files) });
  }
}

/** Undefined if the machine could not check now. The turn's id names the check, so asking again starts no second. */
async function judge(ctx: OrgContext, step: FinishedStep): Promise<Verdict | 'checking' | undefined> {
  const { run, session, repoPath, turn } = step;
  if (turn.error) return afterError(turn.error.text);
  await apply(ctx, step, { state: 'running', reason: 'Running the check.' });
  const params = { sessionId: session.id, repoPath, checkId: turn.id, unattended: session.launch.unattended };
  const answer = await attempt(ctx.links.ask(session.runnerId, 'check.run', params, CHECK_DEADLINE_MS));
  if (answer instanceof Failure) {
    if (answer.code === 'runner_offline') return undefined;
    return { state: 'failed', reason: `The check could not run. ${answer.message}` };
  }
  if (answer.state === 'running') return 'checking';
  if (answer.state === 'busy') return undefined;
  return verdictOn(run, turn, answer.state === 'finished' ? answer : undefined);
}

/** Unless the run was paused, stopped or moved on meanwhile, or another turn has begun. */
async function apply(
  ctx: OrgContext,
  { run: { sessionId, messageId }, turn }: FinishedStep,
  verdict: Verdict,
): Promise<void> {
  await withSession(ctx, sessionId, async (session) => {
    const run = await activeRun(session);
    if (!run || run.paused || run.messageId !== messageId) return;
    if (session.row.turnId || session.row.lastTurn?.id !== turn.id) return;
    await (verdict.state === 'running' ? changeRun(session, run, verdict) : endRun(session, verdict));
  });
}
