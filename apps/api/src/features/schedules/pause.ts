import { randomUUID } from 'node:crypto';
import { repos, runners } from '@farhand/db';
import { maskSecrets, storable } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { type Notification, notifyUser } from '../../delivery/notify.ts';
import { audit } from '../../identity/audit.ts';
import type { Actor } from '../../platform/member.ts';
import { titleOf } from '../../platform/wording.ts';
import { changeFiring, type LockedSchedule, openFiring } from './store.ts';
import { wakeAfterCommit } from './wake.ts';

type Told = Pick<Notification, 'key' | 'title' | 'body'>;

/** With `machineOwnerToo`, also whoever owns the machine that it runs on. */
export async function tellOwner({ ctx, tx, row }: LockedSchedule, told: Told, machineOwnerToo = false): Promise<void> {
  const [place] = await tx
    .select({ repo: repos.name, machineOwnerId: runners.ownerId })
    .from(repos)
    .innerJoin(runners, eq(runners.id, repos.runnerId))
    .where(eq(repos.id, row.repoId));
  const [title, body] = [`${place?.repo}: ${told.title}`, `${titleOf(row.objective)} · ${told.body}`];
  for (const userId of new Set([row.ownerId, ...(machineOwnerToo && place ? [place.machineOwnerId] : [])]))
    await notifyUser(ctx, tx, userId, { kind: 'schedule', key: told.key, title, body, path: 'schedules' });
}

/** A time that has no run yet gets none. */
export async function dropWaiting(schedule: LockedSchedule, reason: string): Promise<void> {
  const firing = await openFiring(schedule);
  if (firing?.state === 'waiting') await changeFiring(schedule.tx, firing.id, { state: 'skipped', reason });
  wakeAfterCommit(schedule.ctx, schedule.tx, schedule.row.id);
}

/** Without `by`, it pauses itself. One that is paused already keeps its first cause. */
export async function pause(schedule: LockedSchedule, because: string, by?: Actor): Promise<void> {
  const { tx, row } = schedule;
  await dropWaiting(schedule, 'The schedule was paused before it could start.');
  if (!row.nextAt) return;
  await schedule.update({ nextAt: null, pausedBecause: storable(maskSecrets(because)) });
  const actor = by ?? { userId: row.ownerId, name: row.ownerName };
  await audit(tx, actor, 'schedule.paused', row.repoId, { scheduleId: row.id, ...(!by && { automatic: true }) });
  if (by?.userId === row.ownerId) return;
  await tellOwner(schedule, { key: `paused:${randomUUID()}`, title: 'schedule paused', body: because }, !by);
}
