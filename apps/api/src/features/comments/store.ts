import { type CommentRow, comments, type SessionRow } from '@farhand/db';
import type { Comment } from '@farhand/protocol';
import { and, eq, isNotNull, type SQL } from 'drizzle-orm';
import { lockName, type Tx, transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { visibleSession } from '../../session/find.ts';
import { workspaceOf } from '../../session/workspace.ts';

/** Names one person's comments in one workspace. */
export type CommentsKey = Pick<CommentRow, 'repoId' | 'worktree' | 'authorId'>;

export const UNSENT: SQL = isNotNull(comments.content);

export function commentsOf({ repoId, worktree, authorId }: CommentsKey): SQL | undefined {
  return and(eq(comments.repoId, repoId), eq(comments.worktree, worktree), eq(comments.authorId, authorId));
}

/** They are reached through any of the workspace's sessions, so no session's lock covers them. It is taken last. */
export async function lockComments(tx: Tx, session: SessionRow, authorId: string): Promise<CommentsKey> {
  const key = { ...workspaceOf(session), authorId };
  await lockName(tx, `farhand.comments.${authorId}`);
  return key;
}

export function presentComment({ id, version, content }: CommentRow): Comment | null {
  return content && { id, version, ...content };
}

export function listComments(ctx: MemberContext, sessionId: string): Promise<Comment[]> {
  return transact(ctx, async (tx) => {
    const key = { ...workspaceOf(await visibleSession(tx, ctx, sessionId)), authorId: ctx.userId };
    const rows = await tx
      .select()
      .from(comments)
      .where(and(commentsOf(key), UNSENT))
      .orderBy(comments.createdAt, comments.id);
    return rows.flatMap((row) => presentComment(row) ?? []);
  });
}
