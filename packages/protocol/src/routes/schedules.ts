import { Page } from '../pages.ts';
import {
  ChangeSchedule,
  CreateSchedule,
  Firing,
  RunSchedule,
  Schedule,
  ScheduleRun,
  ScheduleTimes,
  ScheduleTiming,
} from '../schedules.ts';
import type { RouteTable } from './spec.ts';

export const SCHEDULE_ROUTES = {
  'GET /v1/schedules': {
    id: 'listSchedules',
    summary: "Your schedules, and your teammates' on your machines",
    result: Page(Schedule),
  },
  'POST /v1/schedules': {
    id: 'createSchedule',
    summary: 'Start a run at each time of a cron expression',
    body: CreateSchedule,
    result: Schedule,
    status: 201,
  },
  'GET /v1/schedule-times': {
    id: 'getScheduleTimes',
    summary: 'The next three times of an expression in a zone, or why it is refused',
    query: ScheduleTiming,
    result: ScheduleTimes,
  },
  'GET /v1/schedules/{id}': { id: 'getSchedule', summary: 'One schedule', result: Schedule },
  'PATCH /v1/schedules/{id}': {
    id: 'changeSchedule',
    summary: 'Change its times, its objective or how it runs',
    body: ChangeSchedule,
    result: Schedule,
  },
  'DELETE /v1/schedules/{id}': { id: 'deleteSchedule', summary: 'Delete it. A run that it started goes on' },
  'POST /v1/schedules/{id}/pause': {
    id: 'pauseSchedule',
    summary: 'Start no more runs. One that it started goes on',
    result: Schedule,
  },
  'POST /v1/schedules/{id}/resume': {
    id: 'resumeSchedule',
    summary: 'Go on from its next time',
    result: Schedule,
  },
  'POST /v1/schedules/{id}/run': {
    id: 'runSchedule',
    summary: 'Run it now, unless its last run is still going',
    body: RunSchedule,
    result: ScheduleRun,
  },
  'GET /v1/schedules/{id}/firings': {
    id: 'listFirings',
    summary: 'Its recent times and what came of each, newest first',
    result: Page(Firing),
  },
} as const satisfies RouteTable;
