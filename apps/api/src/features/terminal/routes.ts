import { Failure } from '@farhand/protocol';
import { findEngine } from '../../fleet/runners/engines.ts';
import { type Route, route } from '../../http/route.ts';
import { acceptSocketOrChannel } from '../../http/socket.ts';
import { transact } from '../../platform/transaction.ts';
import { getSession } from '../../session/find.ts';
import { requireReachable } from '../../session/process.ts';
import { currentScreen } from '../../session/screen.ts';
import { attachViewer, findViewerAccess } from './attach.ts';

export const terminalRoutes: Route[] = [
  route('GET /v1/sessions/{id}/screen', async (ctx, { id }) => currentScreen(ctx, await getSession(ctx, id()))),
  route('GET /v1/sessions/{id}/terminal', async (ctx, { id, http }) => {
    const access = await findViewerAccess(ctx, ctx, id());
    const { label, supports } = await transact(ctx, (tx) =>
      findEngine(tx, access.session.runnerId, access.session.engine),
    );
    if (!supports.terminal) {
      const remedy = 'Its /screen has the end of its conversation. For a shell in its folder, start one with `beside`.';
      throw new Failure('unsupported_engine', `This session of ${label} has no terminal. ${remedy}`);
    }
    await requireReachable(ctx, access.session, '. Its /screen has what it last showed.');
    return acceptSocketOrChannel(
      ctx,
      http,
      (socket, closed) => void attachViewer(ctx, http.req.raw.headers, access, socket, closed),
    );
  }),
];
