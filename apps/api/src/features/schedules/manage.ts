import { randomUUID } from 'node:crypto';
import { type ScheduleRow, schedules } from '@farhand/db';
import {
  type ChangeSchedule,
  type CreateSchedule,
  Failure,
  MAX_SCHEDULES_PER_ORG,
  requireChoice,
  type Schedule,
} from '@farhand/protocol';
import { and, eq, inArray, isNull } from 'drizzle-orm';
import { getRepo, requireDrivable, type VisibleRepo } from '../../fleet/repos/find.ts';
import { requireOnline } from '../../fleet/runners/connectivity.ts';
import { audit } from '../../identity/audit.ts';
import { listMembers } from '../../identity/members.ts';
import { lockName, transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { installedAgent } from '../runs/agents.ts';
import { checkTiming } from './check-timing.ts';
import { storeObjective } from './objective.ts';
import { ownerOf } from './owner.ts';
import { dropWaiting, pause, tellOwner } from './pause.ts';
import { getSchedule, listSchedules, noSuchSchedule } from './read.ts';
import { type LockedSchedule, withSchedule } from './store.ts';
import { nextTime } from './times.ts';
import { wakeAfterCommit } from './wake.ts';
import { requireWorktrees } from './worktree-refusal.ts';

type Agent = Pick<ScheduleRow, 'engine' | 'model' | 'mode'>;

function checkAgent(repo: VisibleRepo, wanted: Pick<ChangeSchedule, keyof Agent>): Agent {
  const engine = installedAgent(repo, wanted.engine ?? undefined);
  const choose = (kind: 'model' | 'mode', name?: string | null): string | null =>
    name ? requireChoice(repo.choices, engine, kind, name) : null;
  return { engine, model: choose('model', wanted.model), mode: choose('mode', wanted.mode) };
}

/** A schedule acts for whoever set it up last, and no longer than their token lasts. */
function setUpBy({ name, token }: MemberContext): Pick<ScheduleRow, 'ownerName' | 'tokenId'> {
  return { ownerName: name, tokenId: token?.id ?? null };
}

/** For what only its owner may do, and only while it could run. */
export async function getOwnSchedule(ctx: MemberContext, id: string): Promise<Schedule> {
  const schedule = await getSchedule(ctx, id);
  if (!schedule.yours)
    throw new Failure('forbidden', `That is ${schedule.owner.name}'s schedule. You may pause it or delete it.`);
  const owner = await ownerOf(ctx, { ownerId: ctx.userId, repoId: schedule.repoId, ...setUpBy(ctx) });
  if (owner instanceof Failure) throw owner;
  return schedule;
}

/** For a schedule that the member is known to see. */
export async function changeLocked(
  ctx: MemberContext,
  id: string,
  work: (schedule: LockedSchedule) => Promise<void>,
): Promise<void> {
  const found = await withSchedule(ctx, id, async (schedule) => {
    if (schedule.row.deletedAt) return false;
    await work(schedule);
    wakeAfterCommit(ctx, schedule.tx, id);
    return true;
  });
  if (!found) throw noSuchSchedule();
}

export async function createSchedule(ctx: MemberContext, request: CreateSchedule): Promise<Schedule> {
  const { id = randomUUID(), repoId, worktree, maxSteps, maxMinutes } = request;
  const repo = requireDrivable(ctx, await getRepo(ctx, repoId));
  if (repo.revoked) await requireOnline(ctx, repo.runnerId);
  const timing = checkTiming(request);
  const what = { ...checkAgent(repo, request), ...(await storeObjective(ctx, request.objective)), ...timing };
  if (worktree) await requireWorktrees(ctx, repo);
  // Those of former members never run again, and may be on a machine that nobody owns.
  const memberIds = (await listMembers(ctx)).map((member) => member.id);
  await transact(ctx, async (tx) => {
    await lockName(tx, `farhand.schedules.${ctx.orgId}`);
    const count = await tx.$count(schedules, and(isNull(schedules.deletedAt), inArray(schedules.ownerId, memberIds)));
    const [made] = await tx
      .insert(schedules)
      .values({
        ...{ id, ownerId: ctx.userId, ...setUpBy(ctx), repoId, ...what, worktree, maxSteps, maxMinutes },
        nextAt: nextTime(timing, new Date()),
      })
      .onConflictDoNothing()
      .returning();
    if (!made) return;
    if (count >= MAX_SCHEDULES_PER_ORG)
      throw new Failure('busy', `This org is at its limit of ${MAX_SCHEDULES_PER_ORG} schedules. Delete one first.`);
    await audit(tx, ctx, 'schedule.created', repoId, { scheduleId: id, ...timing });
    wakeAfterCommit(ctx, tx, id);
  });
  const [made] = await listSchedules(ctx, eq(schedules.id, id));
  if (made?.yours && made.repoId === repoId && made.objective === what.objective && made.cron === timing.cron)
    return made;
  throw new Failure('conflict', 'That id belongs to another schedule. Make a new one.');
}

export async function changeSchedule(ctx: MemberContext, id: string, changes: ChangeSchedule): Promise<Schedule> {
  const before = await getOwnSchedule(ctx, id);
  const repo = await getRepo(ctx, before.repoId);
  if (changes.worktree ?? before.worktree) await requireWorktrees(ctx, repo);
  await changeLocked(ctx, id, async ({ tx, row, update }) => {
    const {
      cron = row.cron,
      timeZone = row.timeZone,
      objective = row.objective,
      worktree,
      maxSteps,
      maxMinutes,
    } = changes;
    const { engine = row.engine, model = row.model, mode = row.mode } = changes;
    const timing = checkTiming({ cron, timeZone });
    const isRetimed = timing.cron !== row.cron || timing.timeZone !== row.timeZone;
    await update({
      ...{ ...setUpBy(ctx), ...timing, worktree, maxSteps, maxMinutes },
      ...checkAgent(repo, { engine, model, mode }),
      ...(await storeObjective(ctx, objective, row)),
      nextAt: isRetimed && row.nextAt ? nextTime(timing, new Date()) : undefined,
    });
    await audit(tx, ctx, 'schedule.changed', repo.id, { scheduleId: id, ...timing });
  });
  return getSchedule(ctx, id);
}

export async function pauseSchedule(ctx: MemberContext, id: string): Promise<Schedule> {
  await getSchedule(ctx, id);
  await changeLocked(ctx, id, (schedule) => pause(schedule, `${ctx.name} paused it.`, ctx));
  return getSchedule(ctx, id);
}

/** The times that passed while it was paused are not made up for. */
export async function resumeSchedule(ctx: MemberContext, id: string): Promise<Schedule> {
  await getOwnSchedule(ctx, id);
  await changeLocked(ctx, id, async ({ tx, row, update }) => {
    if (row.nextAt) return;
    const nextAt = nextTime(checkTiming(row), new Date());
    await update({ ...setUpBy(ctx), nextAt, pausedBecause: null, failures: 0 });
    await audit(tx, ctx, 'schedule.resumed', row.repoId, { scheduleId: id });
  });
  return getSchedule(ctx, id);
}

export async function deleteSchedule(ctx: MemberContext, id: string): Promise<void> {
  await getSchedule(ctx, id);
  await changeLocked(ctx, id, async (schedule) => {
    const { tx, row } = schedule;
    if (row.ownerId !== ctx.userId)
      await tellOwner(schedule, { key: `deleted:${id}`, title: 'schedule deleted', body: `${ctx.name} deleted it.` });
    await dropWaiting(schedule, 'The schedule was deleted before it could start.');
    await schedule.update({ deletedAt: new Date(), nextAt: null, objective: '', sealedObjective: null });
    await audit(tx, ctx, 'schedule.deleted', row.repoId, { scheduleId: id, user: row.ownerName });
  });
}
