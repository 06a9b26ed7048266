import { Failure, Screen, SOCKET_CLOSE } from '@farhand/protocol';
import { type Route, route } from '../http/route.ts';
import { acceptSocket } from '../http/socket.ts';
import { requireOnline } from '../runners/connectivity.ts';
import { getSession, requireProcess } from '../sessions/find.ts';
import { describeEnd } from '../sessions/notices.ts';
import { TerminalRelay } from './relay.ts';
import { currentScreen } from './screen.ts';

export const terminalRoutes: Route[] = [
  route(
    {
      method: 'get',
      path: '/v1/sessions/{id}/screen',
      summary: 'The screen as text: live, or the last one saved',
      result: Screen,
    },
    async (ctx, { id }) => currentScreen(ctx, await getSession(ctx, id())),
  ),

  route(
    { method: 'get', path: '/v1/sessions/{id}/terminal', summary: 'Watch and type in the terminal', status: 101 },
    async (ctx, { id, http }) => {
      const session = await getSession(ctx, id());
      requireProcess(session);
      if (session.state === 'ended') {
        throw new Failure(
          'session_ended',
          `This session ${describeEnd(session)}. Its /screen has what it last showed.`,
        );
      }
      await requireOnline(ctx, session.runnerId);
      return acceptSocket(ctx, http, (socket) => {
        const link = ctx.links.online(session.runnerId);
        if (link) new TerminalRelay(ctx, link, session.id, socket);
        else socket.close(SOCKET_CLOSE.runnerOffline);
      });
    },
  ),
];
