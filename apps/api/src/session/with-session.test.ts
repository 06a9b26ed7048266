import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { migrateDatabase, openDatabase, orgs, repos, runners, sessions } from '@farhand/db';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { createDatabase } from '../../../../tests/support/database.ts';
import { Bus } from '../platform/bus.ts';
import { transact } from '../platform/transaction.ts';
import { createTimeline } from '../timeline/append.ts';
import { reloadSession } from './find.ts';
import { withRunnersSession, withSession } from './with-session.ts';

let database;
let db;
beforeAll(async () => {
  database = await createDatabase();
  await migrateDatabase(database.url, fileURLToPath(new URL('../../../../packages/db/migrations', import.meta.url)));
  db = await openDatabase(database.url);
});
afterAll(() => db.close().then(database.drop));

/** A session in an org of its own, whose server has only these reactions. */
async function open(reactions = {}) {
  const [orgId, ownerId] = [randomUUID(), randomUUID()];
  const ctx = { db, orgId, bus: new Bus(), log: { error: vi.fn() }, reactions: { beforeCommit: [], ...reactions } };
  await db.identity.insert(orgs).values({ id: orgId, name: 'org' });
  const id = await transact(ctx, async (tx) => {
    const [{ id: runnerId }] = await tx.insert(runners).values({ ownerId, name: 'laptop' }).returning();
    const [repo] = await tx.insert(repos).values({ runnerId, path: '/a', name: 'a', engine: 'e' }).returning();
    const id = await createTimeline(tx);
    await tx.insert(sessions).values({ id, ownerId, runnerId, repoId: repo.id, engine: 'e' });
    return id;
  });
  return { ctx, id };
}

test('holders of the lock go one at a time, and each sees what the last one wrote', async () => {
  const { ctx, id } = await open();
  const addOne = () => withSession(ctx, id, (session) => session.update({ keyAt: session.row.keyAt + 1 }));
  await Promise.all(Array.from({ length: 20 }, addOne));
  expect((await reloadSession(ctx, id)).keyAt).toBe(20);
});

test('reactions run in their order, in the transaction, and a wake-up runs once, after the commit', async () => {
  const seen = [];
  const react = (name) => async (session) => {
    await session.update({ name: `${session.row.name ?? ''}${name}` });
    session.tx.afterCommit('look', async () => seen.push((await reloadSession(session.ctx, session.id)).name));
  };
  const { ctx, id } = await open({ statusReported: [react('a'), react('b')], beforeCommit: [react('c')] });
  await withSession(ctx, id, (session) => session.announce('statusReported'));
  expect(seen).toEqual(['abc']);
});

test('a reaction that throws undoes all, and nobody is woken', async () => {
  const { ctx, id } = await open({ beforeCommit: [() => Promise.reject(new Error('refused'))] });
  const woken = vi.fn();
  ctx.bus.subscribe(id, woken);
  const work = withSession(ctx, id, async (session) => {
    await session.update({ pinned: true });
    await session.append({ type: 'turn.interrupted', data: {} });
    session.tx.afterCommit('wake', woken);
  });
  await expect(work).rejects.toThrow('refused');
  expect([(await reloadSession(ctx, id)).pinned, woken.mock.calls]).toEqual([false, []]);
});

test('a wake-up that fails is logged, and fails neither the caller nor the next wake-up', async () => {
  const { ctx, id } = await open();
  const next = vi.fn();
  await withSession(ctx, id, async ({ tx }) => {
    tx.afterCommit('first', () => Promise.reject(new Error('away')));
    tx.afterCommit('next', next);
  });
  expect([ctx.log.error.mock.calls.length, next.mock.calls.length]).toEqual([1, 1]);
});

test("a runner cannot lock another runner's session", async () => {
  const { ctx, id } = await open();
  await expect(withRunnersSession(ctx, randomUUID(), id, async () => {})).rejects.toMatchObject({ code: 'not_found' });
});
