import { randomUUID } from 'node:crypto';
import type { RunRow, SessionRow } from '@farhand/db';
import { type LastTurn, maskSecrets } from '@farhand/protocol';
import { repoPathOf } from '../../fleet/repos/find.ts';
import { asleepSince } from '../../platform/sleep-clock.ts';
import { noteContinuesAt } from '../../session/asks/error.ts';
import type { LockedSession } from '../../session/context.ts';
import { findMessage } from '../../session/messages/queue.ts';
import { OVERTAKEN_REASON } from '../../session/messages/scheduled.ts';
import { queueMessage } from '../../session/messages/send.ts';
import { CONTINUE_PROMPT } from '../../session/turns/retry.ts';
import { endRun, pauseRun } from './pause-and-end.ts';
import { activeRun, changeRun } from './store.ts';
import { canWaitOut, waitingReason, waitOut } from './wait-out.ts';

/** A run whose step is over, so that it is judged next. */
export interface FinishedStep {
  run: RunRow & { messageId: string };
  session: SessionRow;
  repoPath: string;
  turn: LastTurn;
}

const WORKING = 'The agent is working.';

/** Takes a session's run as far as it can go without its runner. It decides from rows alone, so it is safe at any moment. */
export async function findFinishedStep(locked: LockedSession): Promise<FinishedStep | undefined> {
  const { ctx, tx, row: session } = locked;
  const run = await activeRun(locked);
  if (!run || run.paused) return undefined;
  const report = async (state: 'running' | 'waiting', reason: string, more?: Partial<RunRow>): Promise<undefined> =>
    void (await changeRun(locked, run, { state, reason, ...more }));
  const fail = async (reason: string): Promise<undefined> => void (await endRun(locked, { state: 'failed', reason }));

  if (!ctx.links.online(session.runnerId)) return report('waiting', 'Waiting for the runner to come back.');
  if (run.state === 'running' && run.deadlineAt.getTime() + asleepSince(run.createdAt) < Date.now())
    return fail('It reached its time limit. The agent was left as it is.');
  const { messageId } = run;
  if (!messageId) {
    const { id } = await queueMessage(
      locked,
      { userId: run.ownerId, name: run.ownerName },
      {
        id: randomUUID(),
        text: run.prompt,
        origin: 'tool',
      },
    );
    await report('running', run.reason, { messageId: id });
    // The message may have to wait, as at a dialog, and then nothing more would happen to say so.
    return findFinishedStep(locked);
  }

  const message = await findMessage(tx, messageId);
  if (message?.state === 'returned' || message?.state === 'unconfirmed')
    return fail(`Its message was ${message.state}. ${message.reason}`);
  // A turn that began while the run waited to try again takes the place of its own.
  const hasEntered = message?.state === 'delivered' || message?.reason === OVERTAKEN_REASON;
  if (message?.state === 'cancelled' && !hasEntered) {
    await report(run.state as 'running' | 'waiting', run.reason, { messageId: null });
    await noteContinuesAt(locked, undefined);
    return void (await pauseRun(locked, 'its message was cancelled'));
  }
  if (session.activity === 'waiting') return report('waiting', 'The agent is waiting for a person.');
  if (message?.state === 'queued' && session.hold === 'draft')
    return report('waiting', 'Waiting for a half-typed line in the terminal.');
  if (message?.state === 'queued' && message.notBefore)
    return report('waiting', waitingReason(session, message.notBefore));
  if (!hasEntered) return report('running', WORKING);
  // The objective has entered, so it need be kept whole no longer.
  if (session.turnId || session.activity === 'working')
    return report('running', WORKING, { prompt: maskSecrets(run.prompt) });

  const turn = session.lastTurn;
  if (!turn) {
    // Its step ended under a runner that reported no turns, so nothing says how.
    if (run.prompt === CONTINUE_PROMPT) return fail('The agent took its message, but recorded no turn.');
    await report('running', WORKING, { prompt: CONTINUE_PROMPT, messageId: null });
    return findFinishedStep(locked);
  }
  if (turn.error && canWaitOut(turn.error)) return void (await waitOut(locked, run, turn.id, turn.error));
  return { run: { ...run, messageId }, session, repoPath: await repoPathOf(tx, session.repoId), turn };
}
