import type { SessionRow } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { repoPathOf } from '../../fleet/repos/find.ts';
import { attempt } from '../../platform/attempt.ts';
import { transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';

/** A hash of the files in a session's folder. Null where the machine cannot give one, which holds no run up. */
export async function hashFiles(ctx: OrgContext, { id, runnerId, repoId, cwd }: SessionRow): Promise<string | null> {
  if (!cwd) return null;
  const folder = { sessionId: id, repoPath: await transact(ctx, (tx) => repoPathOf(tx, repoId)), cwd };
  const answer = await attempt(ctx.links.ask(runnerId, 'review.fingerprint', folder));
  if (!(answer instanceof Failure)) return answer.fingerprint;
  ctx.log.warn({ err: answer, sessionId: id }, "a run's files could not be compared");
  return null;
}
