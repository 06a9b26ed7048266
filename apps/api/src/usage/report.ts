import { replyUsage, repos, runners, sessions } from '@farhand/db';
import { Failure, MAX_USAGE_DAYS, MAX_USAGE_SESSIONS, type UsageReport } from '@farhand/protocol';
import { and, eq, gte, sql, sum } from 'drizzle-orm';
import { z } from 'zod';
import { attempt } from '../platform/attempt.ts';
import { type MemberContext, transact } from '../platform/context.ts';
import { visibleTo } from '../sessions/find.ts';
import { isTimeZone, lastDays } from './days.ts';
import { LIST_PRICES_AS_OF } from './list-prices.ts';
import { type Prices, readPrices } from './prices.ts';
import { spendBy, spendOf } from './spend.ts';

export const UsageQuery = z.object({
  days: z.coerce.number().int().min(1).max(MAX_USAGE_DAYS).default(30),
  timeZone: z.string().trim().refine(isTimeZone, 'Give a name such as Europe/Paris.').default('UTC'),
});

/** A bad price file hides no token, and makes every cost unknown, since the list prices may not be the operator's. */
export async function reportUsage(ctx: MemberContext, query: z.infer<typeof UsageQuery>): Promise<UsageReport> {
  const days = lastDays(query.days, query.timeZone, Date.now());
  const starts = days.map(({ startsAt }) => startsAt.toISOString());
  const rows = await transact(ctx, (tx) =>
    tx
      .select({
        day: sql<number>`width_bucket(${replyUsage.at}, ${`{${starts}}`}::timestamptz[]) - 1`.as('day'),
        session: {
          id: sessions.id,
          title: sql<string | null>`coalesce(${sessions.name}, ${sessions.title})`,
          engine: sessions.engine,
        },
        repo: { id: repos.id, name: repos.name },
        runnerName: runners.name,
        model: replyUsage.model,
        input: sum(replyUsage.input).mapWith(Number),
        output: sum(replyUsage.output).mapWith(Number),
        cacheRead: sum(replyUsage.cacheRead).mapWith(Number),
        cacheWrite: sum(replyUsage.cacheWrite).mapWith(Number),
      })
      .from(replyUsage)
      .innerJoin(sessions, eq(sessions.id, replyUsage.sessionId))
      .innerJoin(repos, eq(repos.id, sessions.repoId))
      .innerJoin(runners, eq(runners.id, sessions.runnerId))
      .where(and(visibleTo(ctx), gte(replyUsage.at, sql`${starts[0]}::timestamptz`)))
      .groupBy(sql`day`, sessions.id, repos.id, runners.id, replyUsage.model),
  );

  const read = await attempt(readPrices(ctx.config.pricesFile));
  const prices: Prices = read instanceof Failure ? new Map() : read;
  const bySession = spendBy(rows, prices, ({ session, repo }) => ({ ...session, repoName: repo.name }));
  const byDay = new Map(spendBy(rows, prices, ({ day }) => ({ day })).map((spend) => [spend.day, spend]));
  return {
    timeZone: query.timeZone,
    total: spendOf(rows, prices),
    days: days.map(({ day }, index) => ({ ...(byDay.get(index) ?? spendOf([], prices)), day })),
    repos: spendBy(rows, prices, ({ repo, runnerName }) => ({ ...repo, runnerName })),
    sessions: bySession.slice(0, MAX_USAGE_SESSIONS),
    sessionCount: bySession.length,
    models: spendBy(rows, prices, ({ model }) => ({ model })),
    prices: { asOf: LIST_PRICES_AS_OF, error: read instanceof Failure ? read.message : null },
  };
}
