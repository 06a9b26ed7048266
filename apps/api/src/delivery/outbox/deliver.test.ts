import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { migrateDatabase, openDatabase, orgs, pushSubscriptions } from '@farhand/db';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createDatabase } from '../../../../../tests/support/database.ts';
import { Bus } from '../../platform/bus.ts';
import { transact } from '../../platform/transaction.ts';
import { deliver, sweepOutbox } from './deliver.ts';
import { enqueue } from './enqueue.ts';

let database;
let db;
beforeAll(async () => {
  database = await createDatabase();
  await migrateDatabase(database.url, fileURLToPath(new URL('../../../../../packages/db/migrations', import.meta.url)));
  db = await openDatabase(database.url);
});
afterAll(async () => {
  await db.close();
  await database.drop();
});

/** One recipient. No job runs by itself: `wakes` has the times that were asked for. */
async function setUp(atOnce, outcomeOf = async (_key) => ({ is: 'sent' })) {
  const [wakes, tries] = [[], []];
  const jobs = { wake: async (_kind, _target, at) => wakes.push(at) };
  const ctx = {
    db,
    jobs,
    orgId: randomUUID(),
    bus: new Bus(),
    log: pino({ level: 'silent' }),
    stopping: new AbortController().signal,
  };
  await db.identity.insert(orgs).values({ id: ctx.orgId, name: 'org' });
  const [{ id: recipientId }] = await transact(ctx, (tx) =>
    tx.insert(pushSubscriptions).values({ userId: randomUUID(), endpoint: '', keys: {} }).returning(),
  );
  const channel = { atOnce, retryDelaysMs: [60_000], send: (_ctx, { key }) => tries.push(key) && outcomeOf(key) };
  const rowsFor = (keys) => keys.map((key) => ({ channel: 'push', recipientId, key, content: { text: key } }));
  const add = (...keys) => transact(ctx, (tx) => enqueue(ctx, tx, rowsFor(keys)));
  const rows = () => database.sql`select * from outbox where recipient_id = ${recipientId} order by position`;
  const work = async () => deliver(ctx, channel, (await rows())[0].id);
  const passTime = () =>
    database.sql`update outbox set due_at = now() - interval '1 s', claimed_until = claimed_until - interval '1 hour' where recipient_id = ${recipientId}`;
  return { ctx, wakes, tries, rowsFor, add, rows, work, passTime };
}

test('a row goes only if its transaction commits, once for its key, and its text is then dropped', async () => {
  const { ctx, wakes, tries, rowsFor, add, rows, work } = await setUp(4);
  const failing = transact(ctx, (tx) =>
    enqueue(ctx, tx, rowsFor(['lost'])).then(() => Promise.reject(new Error('no'))),
  );
  await expect(failing).rejects.toThrow('no');
  expect(wakes).toEqual([]);
  await add('a', 'b', 'c');
  await Promise.all([work(), work(), work(), work()]);
  await add('a');
  await work();
  expect(tries.toSorted()).toEqual(['a', 'b', 'c']);
  expect((await rows()).map(({ state, content }) => [state, content])).toEqual(Array(3).fill(['sent', {}]));
});

test('in order, a retry holds back what is behind it until it has failed for good, and a postponed row does not', async () => {
  const outcomes = {
    quiet: { is: 'postponed', until: new Date(Date.now() + 1e6) },
    busy: { is: 'retry', note: '503' },
  };
  const { wakes, tries, add, rows, work, passTime } = await setUp(1, async (key) => outcomes[key] ?? { is: 'sent' });
  await add('quiet', 'first', 'busy', 'last');
  await work();
  expect(tries).toEqual(['quiet', 'first', 'busy']);
  expect(wakes.at(-1)).toEqual((await rows())[2].due_at);

  outcomes.quiet = undefined;
  await passTime();
  await work();
  expect(tries.slice(3)).toEqual(['busy', 'quiet', 'last']);
  expect((await rows())[2]).toMatchObject({ state: 'failed', note: '503' });
});

test('a recipient that hangs takes only its few jobs, and what a dead node had claimed is sent again', async () => {
  let hangs = true;
  const { ctx, wakes, tries, add, rows, work, passTime } = await setUp(2, () =>
    hangs ? new Promise(() => {}) : Promise.resolve({ is: 'sent' }),
  );
  await add('a', 'b', 'c');
  void work();
  void work();
  await expect.poll(() => tries).toHaveLength(2);
  await work();
  expect(tries).toHaveLength(2);

  hangs = false;
  await passTime();
  wakes.length = 0;
  await sweepOutbox(ctx);
  expect(wakes).toHaveLength(1);
  await work();
  expect((await rows()).map(({ state }) => state)).toEqual(['sent', 'sent', 'sent']);
});
