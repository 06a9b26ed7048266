import { type Route, route } from '../../http/route.ts';
import { acceptSocket } from '../../http/socket.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { forwardPort } from './forward.ts';

export const forwardRoutes: Route[] = [
  route('GET /v1/sessions/{id}/forward', async (ctx, { id, query: { port }, http }) => {
    const session = await getSessionToDrive(ctx, id());
    const { headers } = http.req.raw;
    return acceptSocket(
      ctx,
      http,
      (socket, closed) => void forwardPort(ctx, { session, port, headers }, socket, closed),
    );
  }),
];
