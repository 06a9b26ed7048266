import { Overview, Page, Session, SessionChanges, StartSession } from '@farhand/protocol';
import { type Route, route } from '../http/route.ts';
import { deleteSession } from '../orgs/erase.ts';
import { timelineRoutes } from '../timeline/routes.ts';
import { changeSession } from './change.ts';
import { getSession, visibleSession } from './find.ts';
import { listSessions, presentSession, SessionQuery } from './list.ts';
import { listShelf, readOverview, ShelfQuery } from './overview.ts';
import { forkSession, resumeSession } from './resume.ts';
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

  route(
    {
      method: 'patch',
      path: '/v1/sessions/{id}',
      summary: 'Rename, pin or archive a session',
      body: SessionChanges,
      result: Session,
    },
    async (ctx, { id, body }) => {
      await changeSession(ctx, id(), body);
      return presentSession(ctx, id());
    },
  ),

  route(
    {
      method: 'post',
      path: '/v1/sessions/{id}/resume',
      summary: 'Go on from an ended session in a new one; a repeat gives the same one',
      result: Session,
    },
    async (ctx, { id }) => presentSession(ctx, await resumeSession(ctx, id())),
  ),

  route(
    {
      method: 'post',
      path: '/v1/sessions/{id}/fork',
      summary: 'Start a session with a copy of its conversation',
      result: Session,
      status: 201,
    },
    async (ctx, { id }) => presentSession(ctx, await forkSession(ctx, id())),
  ),

  route(
    {
      method: 'get',
      path: '/v1/overview',
      summary: 'Your open sessions by what needs you, and the latest to end',
      result: Overview,
    },
    (ctx) => readOverview(ctx),
  ),

  route(
    {
      method: 'get',
      path: '/v1/overview/ended',
      summary: 'One shelf of ended sessions, latest first',
      query: ShelfQuery,
      result: Page(Session),
    },
    (ctx, { query }) => listShelf(ctx, query),
  ),

  ...timelineRoutes('/v1/sessions/{id}', visibleSession),
];
