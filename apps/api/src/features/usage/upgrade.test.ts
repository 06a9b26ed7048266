import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { migrateDatabase, openDatabase } from '@farhand/db';
import postgres from 'postgres';
import { expect, onTestFinished, test } from 'vitest';
import { FIXTURES } from '../../../../../tests/ship/fixtures/release.ts';
import { createDatabase } from '../../../../../tests/support/database.ts';
import { Bus } from '../../platform/bus.ts';
import { priceEarlierReplies } from './price-later.ts';
import { readTotals } from './totals.ts';

/** More than one page of pricing, all at one time. */
const MORE_REPLIES = 2500;

test('replies that an earlier version stored twice count once, and the sweep prices them', async () => {
  const { url, sql, drop } = await createDatabase();
  onTestFinished(drop);
  for (const role of ['farhand_tenant', 'farhand_identity']) {
    await sql.unsafe(`do $$ begin create role ${role};
      exception when duplicate_object or unique_violation then null; end $$`);
  }
  const restoring = postgres(url, { max: 1, onnotice: () => {} });
  await restoring.unsafe(readFileSync(join(FIXTURES, '0.1.0-41abdf8/database.sql'), 'utf8')).simple();
  await restoring.end();

  const [ran] = await sql`select * from sessions where id in (select session_id from reply_usage)`;
  const watch = randomUUID();
  await sql`insert into timelines (id, org_id) values (${watch}, ${ran.org_id})`;
  await sql`insert into sessions (id, org_id, owner_id, runner_id, repo_id, engine, watching, usage, created_at)
    select ${watch}, org_id, owner_id, runner_id, repo_id, engine, true, usage, created_at + '1 hour' from sessions where id = ${ran.id}`;
  await sql`insert into events select org_id, ${watch}, seq, gen_random_uuid(), type, at, data from events where timeline_id = ${ran.id}`;
  await sql`update reply_usage set model = 'claude-opus-5'`;
  // A watch read all of a reply's lines in one batch, and so stored a later time.
  await sql`insert into reply_usage select org_id, ${watch}, reply_id, model, at + '2 seconds', input, output, cache_read, cache_write from reply_usage`;
  await sql`insert into reply_usage select ${ran.org_id}, ${ran.id}, n, 'claude-opus-5', ${ran.created_at}, 0, 1, 0, 0 from generate_series(1, ${MORE_REPLIES}::int) n`;

  await migrateDatabase(url, join(import.meta.dirname, '../../../../../packages/db/migrations'));
  const db = await openDatabase(url);
  onTestFinished(() => db.close());
  const ctx = { bus: new Bus(), db, config: {}, orgId: ran.org_id, userId: ran.owner_id, role: 'owner' };
  await priceEarlierReplies(ctx);

  const { total, sessions } = await db.withOrg(ctx.orgId, (tx) => readTotals(tx, ctx, [new Date(0)]));
  const { input, cacheRead } = ran.usage;
  const output = ran.usage.output + MORE_REPLIES;
  const cost = (5 * input + 25 * output + 0.5 * cacheRead) / 1e6;
  expect(total).toMatchObject([{ input, output, cost, unpriced: 0 }]);
  expect(sessions).toMatchObject([{ id: ran.id }]);
  expect(await sql`select usage from sessions where id = ${watch}`).toEqual([{ usage: ran.usage }]);
});
