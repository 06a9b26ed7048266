import { type RunnerRow, runners } from '@farhand/db';
import { between } from 'drizzle-orm';
import { clockJumpedWithin } from '../../platform/sleep-clock.ts';
import type { Tx } from '../../platform/transaction.ts';
import type { Fleet } from '../context.ts';
import { connectivityOf } from './connectivity.ts';

/** An older absence is not told. This is shorter than the outbox keeps its rows, so that none is told twice. */
const RECENT_MS = 86_400_000;
/** Until a closed link is saved, its runner's row is as old as the last sweep, and would pass for a long absence. */
const SAVE_MS = 10_000;

export interface Absence {
  runner: RunnerRow;
  /** The same for as long as it lasts, and another for the next. */
  key: string;
  /** When it had lasted long enough to be told. */
  noticeableAt: Date;
}

/** Machines that have been offline for long enough to say so. After a node starts, wakes or goes, each gets that time anew. */
export async function findAbsences(fleet: Fleet, tx: Tx): Promise<Absence[]> {
  const [now, limitMs] = [Date.now(), fleet.config.offlineSeconds * 1000];
  if (now - fleet.links.nodesChangedAt < limitMs || clockJumpedWithin(limitMs)) return [];
  const heard = between(runners.lastSeenAt, new Date(now - limitMs - RECENT_MS), new Date(now - limitMs));
  const silent = await tx.select().from(runners).where(heard);
  return silent
    .filter((runner) => connectivityOf(fleet, runner) === 'offline')
    .filter(({ id }) => Date.now() - (fleet.links.closedAt.get(id) ?? 0) >= Math.min(limitMs, SAVE_MS))
    .map((runner) => {
      const heardAt = Number(runner.lastSeenAt);
      return { runner, key: `offline:${runner.id}:${heardAt}`, noticeableAt: new Date(heardAt + limitMs) };
    });
}
