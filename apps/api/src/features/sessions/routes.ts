import { type Route, route } from '../../http/route.ts';
import { timelineRoutes } from '../../http/timeline-routes.ts';
import { noteAttention } from '../../session/activity.ts';
import { changeSession } from '../../session/change.ts';
import { getSession, visibleSession } from '../../session/find.ts';
import { deleteSession } from '../../session/lifecycle/delete.ts';
import { forkSession, resumeSession } from '../../session/lifecycle/resume.ts';
import { startSession } from '../../session/lifecycle/start.ts';
import { stopSession } from '../../session/lifecycle/stop.ts';
import { listSessions, presentSession } from './list.ts';
import { listShelf, readOverview } from './overview.ts';

export const sessionRoutes: Route[] = [
  route('GET /v1/sessions', (ctx, { query }) => listSessions(ctx, query)),

  route('POST /v1/sessions', async (ctx, { body }) => presentSession(ctx, await startSession(ctx, body))),

  route('GET /v1/sessions/{id}', (ctx, { id }) => presentSession(ctx, id())),

  route('POST /v1/sessions/{id}/stop', async (ctx, { id }) => {
    await stopSession(ctx, await getSession(ctx, id()));
    return presentSession(ctx, id());
  }),

  route('POST /v1/sessions/{id}/seen', async (ctx, { id }) => noteAttention(ctx, (await getSession(ctx, id())).id)),

  route('DELETE /v1/sessions/{id}', (ctx, { id }) => deleteSession(ctx, id())),

  route('PATCH /v1/sessions/{id}', async (ctx, { id, body }) => {
    await changeSession(ctx, id(), body);
    return presentSession(ctx, id());
  }),

  route('POST /v1/sessions/{id}/resume', async (ctx, { id }) => presentSession(ctx, await resumeSession(ctx, id()))),

  route('POST /v1/sessions/{id}/fork', async (ctx, { id }) => presentSession(ctx, await forkSession(ctx, id()))),

  route('GET /v1/overview', (ctx) => readOverview(ctx)),

  route('GET /v1/overview/ended', (ctx, { query }) => listShelf(ctx, query)),

  ...timelineRoutes('sessions', visibleSession),
];
