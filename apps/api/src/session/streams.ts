import type { SessionRow } from '@farhand/db';
import { Failure, type SessionFolder, type StreamTarget } from '@farhand/protocol';
import type { OpenedStream } from '@farhand/protocol/streams';
import { requireOnline } from '../fleet/runners/connectivity.ts';
import type { MemberContext } from './context.ts';
import { folderOf } from './workspace.ts';

type InFolder<Target> = Target extends SessionFolder ? Omit<Target, keyof SessionFolder> : never;

/** Opens a stream to something of a session's, on its machine. The caller has checked the member's rights. */
export async function openInFolder(
  ctx: MemberContext,
  session: SessionRow,
  target: InFolder<StreamTarget>,
): Promise<OpenedStream> {
  await requireOnline(ctx, session.runnerId);
  const folder = await folderOf(ctx, session);
  if (!folder) throw new Failure('conflict', 'This session has not started in a folder yet.');
  return ctx.links.openStream(session, { ...target, ...folder } as StreamTarget);
}
