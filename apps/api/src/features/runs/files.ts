import type { SessionRow } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { attempt } from '../../platform/attempt.ts';
import type { OrgContext } from '../../session/context.ts';
import { folderOf } from '../../session/workspace.ts';

/** A hash of the files in a session's folder. Null where the machine cannot give one, which holds no run up. */
export async function hashFiles(ctx: OrgContext, session: SessionRow): Promise<string | null> {
  const folder = await folderOf(ctx, session);
  if (!folder) return null;
  const answer = await attempt(ctx.links.ask(session.runnerId, 'review.fingerprint', folder));
  if (!(answer instanceof Failure)) return answer.fingerprint;
  ctx.log.warn({ err: answer, sessionId: session.id }, "a run's files could not be compared");
  return null;
}
