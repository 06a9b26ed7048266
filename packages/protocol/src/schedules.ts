import { z } from 'zod';
import { ChoiceName, EngineName } from './engines.ts';
import { Id } from './id.ts';
import { DEFAULT_RUN_MINUTES, DEFAULT_RUN_STEPS, MAX_RUN_STEPS } from './limits.ts';
import { Connectivity, Person } from './states.ts';
import { TimeZone } from './usage.ts';

export const MAX_SCHEDULES_PER_ORG = 200;
export const MAX_OBJECTIVE_CHARACTERS = 10_000;
/** How many firings of one schedule are kept. */
export const MAX_FIRINGS = 50;
export const MIN_SCHEDULE_MINUTES = 5;
/** This many failures in a row pause a schedule. */
export const MAX_SCHEDULE_FAILURES = 3;

const time = z.iso.datetime();

/** An abbreviation would often be the wrong place: BST is Bangladesh, and EST has no summer time. */
export function isZoneName(name: string): boolean {
  return TimeZone.safeParse(name).success && /\/|^(UTC|GMT)$/i.test(name);
}

/** The server refuses, with the cause, an expression or a zone that it cannot use. */
export const ScheduleTiming = z.object({
  cron: z.string().max(500).describe('Minute, hour, day of the month, month and day of the week, or such as `@daily`.'),
  timeZone: z.string().max(100).describe('A name such as `Europe/Paris`.'),
});
export type ScheduleTiming = z.infer<typeof ScheduleTiming>;

/** The expression and the zone as they would be stored, and their next three times. */
export const ScheduleTimes = z.object({ cron: z.string(), timeZone: z.string(), times: z.array(time) });
export type ScheduleTimes = z.infer<typeof ScheduleTimes>;

const objective = z
  .string()
  .trim()
  .min(1, 'The objective is empty.')
  .max(MAX_OBJECTIVE_CHARACTERS, `An objective is at most ${MAX_OBJECTIVE_CHARACTERS} characters.`);

function runLimit(unit: string, most: number): z.ZodInt {
  const range = `A run's limit is a whole number of ${unit} from 1 to ${most}.`;
  return z.int(range).min(1, range).max(most, range);
}
const maxSteps = runLimit('steps', MAX_RUN_STEPS);
const maxMinutes = runLimit('minutes', 24 * 60);

export const CreateSchedule = ScheduleTiming.extend({
  id: Id.optional().describe('Repeating a request with the same id makes no second schedule.'),
  repoId: Id,
  objective,
  engine: EngineName.nullish().describe("Without it, the repo's own if that is an agent, or else an installed one."),
  worktree: z.boolean().default(true).describe("A fresh worktree for each run. With false, the repo's own folder."),
  /** Each is one of the repo's `choices` for that engine. */
  model: ChoiceName.nullish(),
  mode: ChoiceName.nullish(),
  maxSteps: maxSteps.default(DEFAULT_RUN_STEPS),
  maxMinutes: maxMinutes.default(DEFAULT_RUN_MINUTES),
});
export type CreateSchedule = z.infer<typeof CreateSchedule>;

/** What is left out stays as it is, and null goes back to the default. */
export const ChangeSchedule = CreateSchedule.pick({
  cron: true,
  timeZone: true,
  objective: true,
  engine: true,
  model: true,
  mode: true,
})
  .extend({ worktree: z.boolean(), maxSteps, maxMinutes })
  .partial();
export type ChangeSchedule = z.infer<typeof ChangeSchedule>;

/** `waiting` has no run yet, as while its machine is offline. `running` lasts until its run ends, paused or not. */
export const FiringState = z.enum(['waiting', 'running', 'done', 'failed', 'stopped', 'skipped']);
export type FiringState = z.infer<typeof FiringState>;

/** Why a run stands still: its agent needs a `person`, it is `paused`, or it waits for its machine, a limit or the like. */
export const FiringHold = z.enum(['person', 'paused', 'other']);
export type FiringHold = z.infer<typeof FiringHold>;

/** `pending` until the run has ended and its machine has been asked. */
export const WorktreeFate = z.enum(['pending', 'kept', 'removed']);
export type WorktreeFate = z.infer<typeof WorktreeFate>;

/** One time of a schedule, or one "Run now", and what came of it. */
export const Firing = z.object({
  id: z.uuid(),
  state: FiringState,
  /** Null unless it is `running` and its run stands still. */
  hold: FiringHold.nullable(),
  /** What it is doing or waiting for, or why it ended or was skipped. */
  reason: z.string(),
  dueAt: time,
  /** How many times it stands for, from `dueAt` on: more than one if several were missed or skipped in a row. */
  times: z.int(),
  byHand: z.boolean(),
  startedAt: time.nullable(),
  /** Null unless it started late, and then a sentence that says by how much. */
  late: z.string().nullable(),
  runId: z.uuid().nullable(),
  sessionId: z.uuid().nullable(),
  /** Null if it had none. */
  worktree: z.object({ branch: z.string(), fate: WorktreeFate }).nullable(),
});
export type Firing = z.infer<typeof Firing>;

export const Schedule = z.object({
  id: z.uuid(),
  owner: Person,
  /** False for a teammate's schedule on your machine, which you may only pause or delete. */
  yours: z.boolean(),
  repoId: z.uuid(),
  repoName: z.string(),
  runnerName: z.string(),
  connectivity: Connectivity,
  cron: z.string(),
  timeZone: z.string(),
  /** With its secrets masked. Sending it back unchanged keeps them. */
  objective: z.string(),
  engine: z.string(),
  worktree: z.boolean(),
  model: z.string().nullable(),
  mode: z.string().nullable(),
  maxSteps: z.int(),
  maxMinutes: z.int(),
  /** Null while it is paused. */
  nextAt: time.nullable(),
  /** Null unless it is paused, and then a sentence that says who paused it, or why. */
  pausedBecause: z.string().nullable(),
  /** In a row. */
  failures: z.int(),
  /** The one that is under way, or else the latest. */
  last: Firing.nullable(),
  /** How many times have been skipped for the run that is under way. */
  skipped: z.int(),
  createdAt: time,
});
export type Schedule = z.infer<typeof Schedule>;

export const RunSchedule = z.object({ id: Id.describe('Repeating a request with the same id starts no second run.') });

export const ScheduleRun = z.object({ runId: z.uuid(), sessionId: z.uuid() });
export type ScheduleRun = z.infer<typeof ScheduleRun>;
