import { Failure, SOCKET_CLOSE } from '@farhand/protocol';
import type { RouteSocket } from '../../http/channel.ts';
import { stayAuthorised } from '../../identity/sign-in/stay-authorised.ts';
import type { Member } from '../../platform/member.ts';
import { transact } from '../../platform/transaction.ts';
import { countAsWatching } from '../../session/activity.ts';
import type { MemberContext } from '../../session/context.ts';
import { findAccess, noSuchSession } from '../../session/find.ts';
import { TerminalRelay, type ViewerAccess } from './relay.ts';

export async function findViewerAccess(ctx: MemberContext, member: Member, sessionId: string): Promise<ViewerAccess> {
  const access = await transact(ctx, (tx) => findAccess(tx, member, sessionId));
  if (!access) throw noSuchSession();
  return access;
}

/** Relays a terminal for as long as the viewer's access stays as it was. One whose right to drive changed can come back. */
export async function attachViewer(
  ctx: MemberContext,
  headers: Headers,
  access: ViewerAccess,
  socket: RouteSocket,
  closed: AbortSignal,
): Promise<void> {
  const { id, runnerId } = access.session;
  const link = ctx.links.online(runnerId);
  if (!link) return socket.close(SOCKET_CLOSE.runnerOffline);
  const relay = new TerminalRelay(ctx, link, access, socket);
  countAsWatching(ctx, id, closed);
  const { refused } = await stayAuthorised(ctx, headers, closed, async (member) => {
    if ((await findViewerAccess(ctx, member, id)).mayDrive !== access.mayDrive)
      throw new Failure('unavailable', 'The right to drive has changed.');
  });
  relay.close(refused ? SOCKET_CLOSE.denied : SOCKET_CLOSE.detached);
}
