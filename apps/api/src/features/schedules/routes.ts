import { onePage, type Route, route } from '../../http/route.ts';
import { checkTiming } from './check-timing.ts';
import { changeSchedule, createSchedule, deleteSchedule, pauseSchedule, resumeSchedule } from './manage.ts';
import { getSchedule, listFirings, listSchedules } from './read.ts';
import { runNow } from './run-now.ts';
import { nextTimes } from './times.ts';

export const scheduleRoutes: Route[] = [
  route('GET /v1/schedules', async (ctx) => onePage(await listSchedules(ctx))),
  route('POST /v1/schedules', (ctx, { body }) => createSchedule(ctx, body)),
  route('GET /v1/schedule-times', async (_, { query }) => {
    const timing = checkTiming(query);
    return { ...timing, times: nextTimes(timing, new Date(), 3).map((time) => time.toISOString()) };
  }),
  route('GET /v1/schedules/{id}', (ctx, { id }) => getSchedule(ctx, id())),
  route('PATCH /v1/schedules/{id}', (ctx, { id, body }) => changeSchedule(ctx, id(), body)),
  route('DELETE /v1/schedules/{id}', (ctx, { id }) => deleteSchedule(ctx, id())),
  route('POST /v1/schedules/{id}/pause', (ctx, { id }) => pauseSchedule(ctx, id())),
  route('POST /v1/schedules/{id}/resume', (ctx, { id }) => resumeSchedule(ctx, id())),
  route('POST /v1/schedules/{id}/run', (ctx, { id, body }) => runNow(ctx, id(), body.id)),
  route('GET /v1/schedules/{id}/firings', async (ctx, { id }) => onePage(await listFirings(ctx, id()))),
];
