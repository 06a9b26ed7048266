import { type RunRow, runs, type SessionRow } from '@farhand/db';
import { Failure, maskSecrets, storable } from '@farhand/protocol';
import { audit } from '../../identity/audit.ts';
import { titleOf } from '../../platform/wording.ts';
import type { LockedSession, MemberContext } from '../../session/context.ts';
import { withSessionToDrive } from '../../session/with-session.ts';
import { hashFiles } from './files.ts';
import { activeRun, showRun } from './store.ts';
import { wakeRun } from './wake.ts';

export interface RunRequest {
  id: string;
  objective: string;
  maxSteps: number;
  maxMinutes: number;
  chatId: string | undefined;
  /** It runs with the session's lock, and commits with the run's row. */
  prepare?(session: LockedSession): Promise<Pick<RunRow, 'note'>>;
}

/** While a run has a session, no tool writes to it. */
export async function requireNoRun(session: LockedSession): Promise<void> {
  const run = await activeRun(session);
  if (run)
    throw new Failure('busy', `That session is busy with run ${run.id}, "${run.title}". Wait for it, or stop it.`);
}

export async function startRun(ctx: MemberContext, row: SessionRow, request: RunRequest): Promise<RunRow> {
  const sessionId = row.id;
  const { id, chatId, maxSteps } = request;
  const prompt = storable(request.objective);
  const filesAtStart = await hashFiles(ctx, row);
  return withSessionToDrive(ctx, sessionId, async (session) => {
    const { tx } = session;
    if (session.row.state === 'ended') throw new Failure('session_ended', 'The session has just ended. Try again.');
    await requireNoRun(session);
    const prepared = await request.prepare?.(session);
    const deadlineAt = new Date(Date.now() + request.maxMinutes * 60_000);
    const [run] = await tx
      .insert(runs)
      .values({
        ...prepared,
        id,
        ownerId: ctx.userId,
        ownerName: ctx.name,
        sessionId,
        chatId,
        maxSteps,
        prompt,
        title: titleOf(maskSecrets(prompt)),
        filesAtStart,
        deadlineAt,
        reason: 'Sending the objective.',
      })
      .onConflictDoNothing()
      .returning();
    if (!run) throw new Failure('conflict', 'That id belongs to another run. Make a new one.');
    await showRun(session, run);
    await wakeRun(session);
    await audit(tx, ctx, 'run.started', sessionId, { runId: id });
    return run;
  });
}
