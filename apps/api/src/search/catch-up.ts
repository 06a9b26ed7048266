import { searchBacklog } from '@farhand/db';
import { sql } from 'drizzle-orm';
import pLimit from 'p-limit';
import { inBackground, type OrgContext, type Tx, transact } from '../platform/context.ts';
import { indexBatch } from './index-batch.ts';

/** More than this in a second is an import or a flood, and storing it comes first. */
const FLOOD_EVENTS = 1000;
/** Orgs take turns by the batch, and leave most database connections to requests. */
const inTurn = pLimit(2);
const passes = new Map<string, Promise<void>>();

async function isFlooded(tx: Tx): Promise<boolean> {
  const [recent] = await tx.execute<{ flooded: boolean | null }>(sql`
    select sum(last_seq - first_seq + 1) > ${FLOOD_EVENTS} as flooded
    from (select * from ${searchBacklog} order by id desc limit 200) newest
    where created_at > now() - interval '1 second'`);
  return recent?.flooded === true;
}

async function drain(ctx: OrgContext, givesWay: boolean): Promise<void> {
  const step = async (tx: Tx): Promise<boolean> => !(givesWay && (await isFlooded(tx))) && indexBatch(tx, ctx.orgId);
  for (let more = true; more && !ctx.stopping.aborted; ) more = await inTurn(() => transact(ctx, step));
}

/** An org has one pass at a time, which later callers join. */
function pass(ctx: OrgContext, givesWay: boolean): Promise<void> {
  const current = passes.get(ctx.orgId) ?? drain(ctx, givesWay).finally(() => passes.delete(ctx.orgId));
  passes.set(ctx.orgId, current);
  return current;
}

/** For the sweep, so that a search seldom finds more than a minute of events to index first. */
export async function indexInBackground(ctx: OrgContext): Promise<void> {
  inBackground(ctx, 'indexing', pass(ctx, true));
}

/** Whether all that was stored before the call is indexed within `waitMs`. If not, the work goes on. */
export function catchUp(ctx: OrgContext, waitMs: number): Promise<boolean> {
  // A pass that is under way may already have had its last look at the backlog.
  const work = Promise.resolve(passes.get(ctx.orgId)).then(() => pass(ctx, false));
  inBackground(ctx, 'indexing', work);
  return new Promise((resolve, reject) => {
    const deadline = setTimeout(resolve, waitMs, false);
    work.then(() => resolve(true), reject).finally(() => clearTimeout(deadline));
  });
}
