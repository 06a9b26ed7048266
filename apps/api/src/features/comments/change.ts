import { isDeepStrictEqual } from 'node:util';
import { type CommentRow, comments } from '@farhand/db';
import { type CommentBasis, type CommentContent, Failure, MAX_COMMENTS, type SavedComment } from '@farhand/protocol';
import { and, desc, eq, inArray, not } from 'drizzle-orm';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { drivableSession } from '../../session/find.ts';
import { type CommentsKey, commentsOf, lockComments, presentComment, UNSENT } from './store.ts';

const REMEMBERED_EDITS = 50;
/** Of one person in one workspace. */
const REMEMBERED_DELETIONS = 1000;

function isRepeat(row: CommentRow, { edit, step }: CommentBasis): boolean {
  return row.edits.some((made) => made.id === edit && made.step >= step);
}

/** Whether whoever asks has seen all that their change would replace. */
function isUpToDate(row: CommentRow | undefined, { version, edit }: CommentBasis): boolean {
  if (!row) return version === 0;
  return row.content !== null && (row.version === version || row.edits[0]?.id === edit);
}

async function makeRoom(tx: Tx, key: CommentsKey, content: CommentContent | null): Promise<void> {
  if (content && (await tx.$count(comments, and(commentsOf(key), UNSENT))) >= MAX_COMMENTS)
    throw new Failure('too_large', `You have ${MAX_COMMENTS} unsent comments here. Send or delete some first.`);
  const oldest = tx
    .select({ id: comments.id })
    .from(comments)
    .where(and(commentsOf(key), not(UNSENT)))
    .orderBy(desc(comments.updatedAt))
    .offset(REMEMBERED_DELETIONS);
  await tx.delete(comments).where(and(commentsOf(key), inArray(comments.id, oldest)));
}

/** Adds or changes a comment. With no `content`, it deletes it. */
export function changeComment(
  ctx: MemberContext,
  sessionId: string,
  id: string,
  basis: CommentBasis,
  content: CommentContent | null,
): Promise<SavedComment> {
  return transact(ctx, async (tx) => {
    const key = await lockComments(tx, await drivableSession(tx, ctx, sessionId), ctx.userId);
    const thisOne = and(commentsOf(key), eq(comments.id, id));
    const [row] = await tx.select().from(comments).where(thisOne);
    if (row && (isRepeat(row, basis) || isDeepStrictEqual(row.content, content)))
      return { comment: presentComment(row) };
    if (!isUpToDate(row, basis)) {
      const fate = row?.content ? 'was changed since you saw it. Read it again' : 'was sent or deleted. Make a new one';
      throw new Failure('conflict', `That comment ${fate}.`);
    }

    const others = row?.edits.filter((made) => made.id !== basis.edit) ?? [];
    const edits = [{ id: basis.edit ?? null, step: basis.step }, ...others].slice(0, REMEMBERED_EDITS);
    const next = { content, edits, version: (row?.version ?? 0) + 1, updatedAt: new Date() };
    if (row) {
      await tx.update(comments).set(next).where(thisOne);
    } else {
      await makeRoom(tx, key, content);
      await tx.insert(comments).values({ ...key, id, ...next });
    }
    return { comment: content && { id, version: next.version, ...content } };
  });
}
