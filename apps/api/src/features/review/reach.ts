import type { SessionRow } from '@farhand/db';
import { Failure, type Params, type Result, type RunnerMethods, type SessionFolder } from '@farhand/protocol';
import { auditIfUnconfirmed, type Write } from '../../fleet/repos/audit-write.ts';
import { requireOnline } from '../../fleet/runners/connectivity.ts';
import type { MemberContext } from '../../session/context.ts';
import { folderOf } from '../../session/workspace.ts';

/** Past the time after which a runner says that git is still busy. */
export const GIT_DEADLINE_MS = 50_000;

type FolderMethod = {
  [Method in keyof RunnerMethods]: Params<RunnerMethods, Method> extends SessionFolder ? Method : never;
}[keyof RunnerMethods];

/** Asks a session's machine about its folder. A request that is a `write` is audited if no answer comes. */
export async function askInFolder<Method extends FolderMethod>(
  ctx: MemberContext,
  session: SessionRow,
  method: Method,
  request: Omit<Params<RunnerMethods, Method>, keyof SessionFolder>,
  write?: Write,
): Promise<Result<RunnerMethods, Method>> {
  await requireOnline(ctx, session.runnerId);
  const folder = await folderOf(ctx, session);
  if (!folder)
    throw new Failure('conflict', 'This session has not started in a folder, so it has no files or changes.');
  const params = { ...request, ...folder } as Params<RunnerMethods, Method>;
  const answer = ctx.links.ask(session.runnerId, method, params, GIT_DEADLINE_MS);
  return write ? answer.catch(auditIfUnconfirmed(ctx, write, 'busy')) : answer;
}
