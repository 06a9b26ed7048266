import { Page, Session, StartSession } from '@farhand/protocol';
import { type Route, route } from '../http/route.ts';
import { deleteSession } from '../orgs/erase.ts';
import { timelineRoutes } from '../timeline/routes.ts';
import { getSession, visibleSession } from './find.ts';
import { listSessions, presentSession, SessionQuery } from './list.ts';
import { startSession } from './start.ts';
import { stopSession } from './stop.ts';
import { attendSession } from './touch.ts';

export const sessionRoutes: Route[] = [
  route(
    {
      method: 'get',
      path: '/v1/sessions',
      summary: 'List your sessions, newest first',
      query: SessionQuery,
      result: Page(Session),
    },
    (ctx, { query }) => listSessions(ctx, query),
  ),

  route(
    {
      method: 'post',
      path: '/v1/sessions',
      summary: 'Start a new session',
      body: StartSession,
      result: Session,
      status: 201,
    },
    async (ctx, { body }) => presentSession(ctx, await startSession(ctx, body)),
  ),

  route({ method: 'get', path: '/v1/sessions/{id}', summary: 'One session', result: Session }, (ctx, { id }) =>
    presentSession(ctx, id()),
  ),

  route(
    {
      method: 'post',
      path: '/v1/sessions/{id}/stop',
      summary: 'End the process and all that it started',
      result: Session,
    },
    async (ctx, { id }) => {
      await stopSession(ctx, await getSession(ctx, id()));
      return presentSession(ctx, id());
    },
  ),

  route(
    {
      method: 'post',
      path: '/v1/sessions/{id}/seen',
      reads: true,
      summary: 'Someone is looking at the session, so it is not idle',
    },
    async (ctx, { id }) => {
      await attendSession(ctx, (await getSession(ctx, id())).id);
      return {};
    },
  ),

  route(
    { method: 'delete', path: '/v1/sessions/{id}', summary: 'Delete a session and its timeline, stopping it first' },
    async (ctx, { id }) => {
      await deleteSession(ctx, id());
      return {};
    },
  ),

  ...timelineRoutes('/v1/sessions/{id}', visibleSession),
];
