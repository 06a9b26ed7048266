import { replyUsage } from '@farhand/db';
import { and, eq, gte, isNotNull, max, type SQL, sql } from 'drizzle-orm';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { type Prices, readPrices } from './prices.ts';
import { KINDS, type Kind } from './rates.ts';

const PAGE_ROWS = 2000;
/** For one call. The next goes on, since a priced reply is no longer selected. */
const MAX_MS = 4000;
const ALL_TIME = new Date(0);

/** Spelt as in the partial index, so that the planner can use it. */
const isUnpriced: SQL = sql`${replyUsage.unpriced} > 0`;
const KEY = [replyUsage.at, replyUsage.sessionId, replyUsage.replyId];

type Row = typeof replyUsage.$inferSelect;

/** The prices with which this node last finished each org. Until they change, a sweep has nothing to add. */
const sweptWith = new Map<string, string>();

/** A step of the sweep, so that a reply gets the first price that it can have, and not that of the next report. */
export async function priceEarlierReplies(ctx: OrgContext): Promise<void> {
  const prices = await readPrices(ctx.config.pricesFile);
  if (sweptWith.get(ctx.orgId) === prices.version) return;
  if (await priceUnpriced(ctx, prices)) sweptWith.set(ctx.orgId, prices.version);
}

/** Gives a cost to stored tokens that have none, and changes no other. False if time ran out first. */
export async function priceUnpriced(ctx: OrgContext, prices: Prices, since = ALL_TIME): Promise<boolean> {
  const deadline = performance.now() + MAX_MS;
  const unpriced = and(isUnpriced, gte(replyUsage.at, since));
  for (const ofModel of await transact(ctx, (tx) => modelsWithNewPrices(tx, prices, unpriced))) {
    let last: Row | undefined;
    do {
      if (performance.now() > deadline) return false;
      last = await transact(ctx, (tx) => pricePage(ctx, tx, prices, and(unpriced, ofModel, last && after(last))));
    } while (last);
  }
  return true;
}

function after({ at, sessionId, replyId }: Row): SQL | undefined {
  const key = sql`(${sql.join(KEY, sql`, `)}) > (${at.toISOString()}, ${sessionId}, ${replyId})`;
  return and(gte(replyUsage.at, at), key);
}

/** A filter for each model that now has a price that some of its tokens lack. Replies of the others are never read. */
async function modelsWithNewPrices(tx: Tx, prices: Prices, unpriced: SQL | undefined): Promise<(SQL | undefined)[]> {
  const lacking = (kind: Kind): SQL<number> =>
    sql`max(${replyUsage[kind]} * num_nulls(${replyUsage[`${kind}Cost`]}))`.mapWith(Number);
  const groups = await tx
    .select({
      model: sql<string>`${replyUsage.model}`,
      fast: replyUsage.fast,
      at: max(replyUsage.at),
      input: lacking('input'),
      output: lacking('output'),
      cacheRead: lacking('cacheRead'),
      cacheWrite: lacking('cacheWrite'),
    })
    .from(replyUsage)
    .where(and(unpriced, isNotNull(replyUsage.model)))
    .groupBy(replyUsage.model, replyUsage.fast);
  return groups
    .filter((group) => {
      const costs = prices.costsOf({ ...group, at: (group.at ?? ALL_TIME).toISOString() });
      return KINDS.some((kind) => group[kind] > 0 && costs[`${kind}Cost`] !== null);
    })
    .map(({ model, fast }) => and(eq(replyUsage.model, model), eq(replyUsage.fast, fast)));
}

/** Gives the page's last row, if more may follow. */
async function pricePage(ctx: OrgContext, tx: Tx, prices: Prices, where: SQL | undefined): Promise<Row | undefined> {
  // Callers take turns, so a row is skipped only while a runner's report replaces it, and that prices it too.
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('farhand.prices'), hashtext(${ctx.orgId}))`);
  const page = await tx
    .select()
    .from(replyUsage)
    .where(where)
    .orderBy(...KEY)
    .limit(PAGE_ROWS)
    .for('no key update', { skipLocked: true });
  const priced = page.map((row) => {
    const { sessionId, replyId, at } = row;
    return { sessionId, replyId, ...prices.costsOf({ ...row, at: at.toISOString() }) };
  });
  await tx.execute(sql`
    update ${replyUsage} set
      input_cost = coalesce(input_cost, "inputCost"), output_cost = coalesce(output_cost, "outputCost"),
      cache_read_cost = coalesce(cache_read_cost, "cacheReadCost"),
      cache_write_cost = coalesce(cache_write_cost, "cacheWriteCost")
    from json_to_recordset(${JSON.stringify(priced)}::json) as priced ("sessionId" uuid, "replyId" text,
      "inputCost" float8, "outputCost" float8, "cacheReadCost" float8, "cacheWriteCost" float8)
    where session_id = "sessionId" and reply_id = "replyId"`);
  return page[PAGE_ROWS - 1];
}
