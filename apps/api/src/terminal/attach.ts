import type { SessionRow } from '@farhand/db';
import { Failure, SOCKET_CLOSE } from '@farhand/protocol';
import type { WebSocket } from 'ws';
import { type Member, type MemberContext, personOf, transact } from '../platform/context.ts';
import { findAccess, noSuchSession } from '../sharing/access.ts';
import { stayAuthorised } from '../sharing/stay-authorised.ts';
import { TerminalRelay } from './relay.ts';

export interface Seat {
  session: SessionRow;
  mayDrive: boolean;
}

export async function seatOf(ctx: MemberContext, member: Member, sessionId: string): Promise<Seat> {
  const seat = await transact(ctx, (tx) => findAccess(tx, member, sessionId));
  if (!seat) throw noSuchSession();
  return seat;
}

/** Relays a terminal for as long as the viewer's access stays as it was. One whose right to drive changed can come back. */
export async function attachViewer(
  ctx: MemberContext,
  headers: Headers,
  seat: Seat,
  socket: WebSocket,
  closed: AbortSignal,
): Promise<void> {
  const { id, runnerId } = seat.session;
  const link = ctx.links.online(runnerId);
  if (!link) return socket.close(SOCKET_CLOSE.runnerOffline);
  const relay = new TerminalRelay(ctx, link, seat, socket);
  ctx.watchers.add(id, personOf(ctx), closed);
  const { refused } = await stayAuthorised(ctx, headers, closed, async (member) => {
    if ((await seatOf(ctx, member, id)).mayDrive !== seat.mayDrive)
      throw new Failure('unavailable', 'The right to drive has changed.');
  });
  relay.close(refused ? SOCKET_CLOSE.denied : SOCKET_CLOSE.detached);
}
