import { auditLog, events, type SessionRow, sessions, type Transaction } from '@farhand/db';
import type { FilesRestored, RestoreDone } from '@farhand/protocol';
import { and, eq, inArray, sql } from 'drizzle-orm';
import { auditOnce, type Write } from '../../fleet/repos/audit-write.ts';
import { attempt } from '../../platform/attempt.ts';
import { type Actor, personOf } from '../../platform/member.ts';
import { lockName, transact } from '../../platform/transaction.ts';
import type { LockedSession, OrgContext } from '../../session/context.ts';
import { withSessionIn } from '../../session/with-session.ts';
import { SESSION_WORKTREE, workspaceOf } from '../../session/workspace.ts';
import { appendEvents } from '../../timeline/append.ts';
import { fingerprintOf } from '../../timeline/rows.ts';
import { findMarks, markTurn } from './mark-turns.ts';

const PATHS_IN_EVENT = 20;
const ACTION = 'changes.restored';

const keyOf = (undo: string): string => `server:restore:${undo}`;

export function restoreWrite(sessionId: string, requestId: string): Write {
  return { action: ACTION, targetId: sessionId, detail: { requestId } };
}

function describe({
  undo,
  files,
  unlisted,
  target: { beforeTurn, turn, checkpoint, paths },
}: RestoreDone): FilesRestored {
  return {
    undo,
    target: beforeTurn ? 'beforeTurn' : turn ? 'turn' : checkpoint ? 'checkpoint' : 'scope',
    targetId: beforeTurn ?? turn ?? checkpoint,
    partial: paths && true,
    paths: files.slice(0, PATHS_IN_EVENT).map(({ path }) => path),
    count: files.length + unlisted,
  };
}

/** The ids of its sessions. A workspace's restores take turns until the transaction ends. */
async function lockWorkspace(tx: Transaction, session: SessionRow): Promise<string[]> {
  const { repoId, worktree } = workspaceOf(session);
  await lockName(tx, `restore ${repoId}/${worktree}`);
  const inWorkspace = and(eq(sessions.repoId, repoId), eq(SESSION_WORKTREE, worktree));
  return (await tx.select({ id: sessions.id }).from(sessions).where(inWorkspace)).map(({ id }) => id);
}

async function hasLaterRestore(tx: Transaction, sessionIds: string[], doneAt: string): Promise<boolean> {
  const isLater = sql`(${auditLog.detail} ->> 'doneAt')::timestamptz > ${doneAt}::timestamptz`;
  return (
    (await tx.$count(auditLog, and(inArray(auditLog.targetId, sessionIds), eq(auditLog.action, ACTION), isLater))) > 0
  );
}

async function sessionsShowing(tx: Transaction, sessionIds: string[], undo: string): Promise<string[]> {
  const fingerprints = sessionIds.map((id) => fingerprintOf(id, keyOf(undo)));
  const found = await tx
    .select({ id: events.timelineId })
    .from(events)
    .where(inArray(events.fingerprint, fingerprints));
  return found.map(({ id }) => id);
}

/**
 * Records a restore once. It goes on the timeline of the session that asked, of those whose turns it undoes or may bring
 * back, and of those that show the restore that it reverses. Each of them shows the same folder in its Changes.
 */
export async function recordRestore(ctx: OrgContext & Actor, session: SessionRow, done: RestoreDone): Promise<void> {
  const data = { ...describe(done), by: personOf(ctx) };
  const { undo, count } = data;
  if (count === 0) return;
  const doneAt = new Date(done.at).toISOString();
  await transact(ctx, async (tx) => {
    const ids = await lockWorkspace(tx, session);
    if (!(await auditOnce(tx, ctx, restoreWrite(session.id, undo), { undo, files: count, doneAt }))) return;
    const marks = await findMarks(tx, ids, done, await hasLaterRestore(tx, ids, doneAt));
    const showing = done.target.checkpoint ? await sessionsShowing(tx, ids, done.target.checkpoint) : [];
    const toTell = new Set([session.id, ...showing]);

    async function record({ id }: LockedSession): Promise<void> {
      for (const [turnId, mark] of marks.get(id) ?? []) {
        await markTurn(tx, id, turnId, mark);
        if (mark.undoneAt !== mark.before) toTell.add(id);
      }
      if (!toTell.has(id)) return;
      const elsewhere = id !== session.id || undefined;
      await appendEvents(tx, id, [
        { type: 'files.restored', data: { ...data, elsewhere }, key: keyOf(undo), at: doneAt },
      ]);
    }
    // Locked in a fixed order. A session that was deleted meanwhile has no timeline.
    for (const id of [...new Set([...toTell, ...marks.keys()])].sort())
      await attempt(withSessionIn(ctx, tx, id, record));
  });
}
