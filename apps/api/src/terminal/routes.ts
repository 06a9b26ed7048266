import { Failure } from '@farhand/protocol';
import { type Route, route } from '../http/route.ts';
import { acceptSocket } from '../http/socket.ts';
import { requireOnline } from '../runners/connectivity.ts';
import { getSession, requireProcess } from '../sessions/find.ts';
import { describeEnd } from '../sessions/notices.ts';
import { attachViewer, seatOf } from './attach.ts';
import { currentScreen } from './screen.ts';

export const terminalRoutes: Route[] = [
  route('GET /v1/sessions/{id}/screen', async (ctx, { id }) => currentScreen(ctx, await getSession(ctx, id()))),

  route('GET /v1/sessions/{id}/terminal', async (ctx, { id, http }) => {
    const seat = await seatOf(ctx, ctx, id());
    const { session } = seat;
    requireProcess(session);
    if (session.state === 'ended') {
      throw new Failure('session_ended', `This session ${describeEnd(session)}. Its /screen has what it last showed.`);
    }
    await requireOnline(ctx, session.runnerId);
    return acceptSocket(
      ctx,
      http,
      (socket, closed) => void attachViewer(ctx, http.req.raw.headers, seat, socket, closed),
    );
  }),
];
