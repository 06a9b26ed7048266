import { runs } from '@farhand/db';
import { Id, Page, Run } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { z } from 'zod';
import { type Route, route } from '../http/route.ts';
import { findRuns, getRun, resumeRun, stopRun } from './control.ts';
import { presentRun } from './store.ts';

export const runRoutes: Route[] = [
  route(
    {
      method: 'get',
      path: '/v1/runs',
      summary: 'Your latest runs',
      query: z.object({ sessionId: Id.optional() }),
      result: Page(Run),
    },
    async (ctx, { query: { sessionId } }) => ({
      items: (await findRuns(ctx, sessionId ? eq(runs.sessionId, sessionId) : undefined)).map(presentRun),
      next: null,
    }),
  ),

  route({ method: 'get', path: '/v1/runs/{id}', summary: 'One run', result: Run }, async (ctx, { id }) =>
    presentRun(await getRun(ctx, id())),
  ),

  route(
    { method: 'post', path: '/v1/runs/{id}/stop', summary: 'Stop a run, and leave its session running', result: Run },
    async (ctx, { id }) => presentRun(await stopRun(ctx, await getRun(ctx, id()))),
  ),

  route(
    { method: 'post', path: '/v1/runs/{id}/resume', summary: 'Resume a run that a person paused', result: Run },
    async (ctx, { id }) => presentRun(await resumeRun(ctx, await getRun(ctx, id()))),
  ),
];
