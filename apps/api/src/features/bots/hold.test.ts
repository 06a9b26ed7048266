import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { bots, migrateDatabase, openDatabase, orgs } from '@farhand/db';
import { eq } from 'drizzle-orm';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { createDatabase } from '../../../../../tests/support/database.ts';
import { startTelegram } from '../../../../../tests/support/telegram.ts';
import { until } from '../../../../../tests/support/wait.ts';
import { accessTopic } from '../../identity/access-changes.ts';
import { Bus } from '../../platform/bus.ts';
import { seal } from '../../platform/sealed.ts';
import { clockJumpedWithin } from '../../platform/sleep-clock.ts';
import { transact } from '../../platform/transaction.ts';
import { holdBots, wakeBots } from './hold.ts';
import { botTopic, setBotProblem } from './problems.ts';

let database;
beforeAll(async () => {
  database = await createDatabase();
  await migrateDatabase(database.url, fileURLToPath(new URL('../../../../../packages/db/migrations', import.meta.url)));
});
afterAll(() => database.drop());

const problem = (kind) => ({ kind, text: kind, at: new Date().toISOString() });

/** One node and its bot. No interval fires (but `expect.poll` would fire them), so all follows from a wake-up. */
async function setUp({ isOneOfSeveral = true, columns = {} } = {}) {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const [app, db, stopping, bus] = [
    await startTelegram(),
    await openDatabase(database.url),
    new AbortController(),
    new Bus(),
  ];
  if (isOneOfSeveral) bus.otherNodes = () => {};
  const ctx = {
    db,
    bus,
    orgId: randomUUID(),
    secret: 'secret',
    log: pino({ level: 'silent' }),
    jobs: { async wake() {} },
    stopping: stopping.signal,
    config: { chatAppUrls: { telegram: app.env.FARHAND_TELEGRAM_API_URL } },
  };
  const released = await holdBots(ctx);
  function stop() {
    stopping.abort();
    return released();
  }
  onTestFinished(async () => {
    await stop().then(db.close).then(app.close);
    vi.useRealTimers();
    vi.restoreAllMocks();
    // Or the next test would see the clock jump back.
    clockJumpedWithin(0);
  });
  await db.identity.insert(orgs).values({ id: ctx.orgId, name: 'org' });
  const values = { app: 'telegram', externalId: randomUUID(), name: 'bot', url: '', ...columns };
  const sealedTokens = await seal(ctx, app.tokens);
  const [bot] = await transact(ctx, (tx) =>
    tx
      .insert(bots)
      .values({ ...values, sealedTokens })
      .returning(),
  );
  const claims = vi.spyOn(db, 'withOrg');
  await wakeBots(ctx);
  const row = async () =>
    (await database.sql`select *, held_until > now() as is_leased from bots where id = ${bot.id}`)[0];
  const connected = () => until('a connection', async () => app.connections() === 1 && (await row()).connected_at);
  // By default well before the node would let go for want of a renewal.
  const closed = (ms = 7000) => until('the connection to close', () => app.connections() === 0, ms);
  return { app, ctx, bot, row, connected, closed, stop, claims };
}

const leasedFor = (ms) => ({ heldBy: randomUUID(), heldUntil: new Date(Date.now() + ms) });

it("stands by while another node's lease holds, and takes the bot when it has run out", async () => {
  const { app, bot, row, connected, claims } = await setUp({ columns: leasedFor(20_000) });
  await until('a claim', () => claims.mock.settledResults.some(({ value }) => value === 'not_held'));
  expect([(await row()).held_by, app.connections()]).toEqual([bot.heldBy, 0]);
  await database.sql`update bots set held_until = now() where id = ${bot.id}`;
  vi.advanceTimersByTime(3000);
  await connected();
});

it.for([
  ['a single server that crashed', { isOneOfSeveral: false, ms: 20_000 }],
  ['before the clock was set back', { ms: 3_600_000 }],
])('does not wait for a lease from %s', async ([, { isOneOfSeveral, ms }]) => {
  const { bot, row, claims } = await setUp({ isOneOfSeveral, columns: leasedFor(ms) });
  await until('a claim', () => claims.mock.settledResults.filter(({ type }) => type === 'fulfilled').length > 1);
  expect((await row()).held_by).not.toBe(bot.heldBy);
});

it('lets go before its lease ends if it cannot renew it, and connects again once it can', async () => {
  const { row, connected, closed, claims } = await setUp();
  await connected();
  claims.mockRejectedValue(new Error('no database'));
  vi.advanceTimersByTime(3000);
  await closed(20_000);
  expect((await row()).is_leased).toBe(true);
  claims.mockRestore();
  vi.advanceTimersByTime(3000);
  await connected();
});

it('opens a new connection after a sleep', async () => {
  const { row, connected } = await setUp();
  const before = await connected();
  const now = Date.now;
  vi.spyOn(Date, 'now').mockImplementation(() => now() + 3_600_000);
  expect(clockJumpedWithin(1000)).toBe(true);
  await until('a new connection', async () => (await row()).connected_at > before, 5000);
});

it("shows a conflict until it is connected again, and leaves the sender's problem alone", async () => {
  const { app, ctx, bot, row, connected } = await setUp({ columns: { problem: problem('rate_limited') } });
  await connected();
  expect((await row()).problem.kind).toBe('rate_limited');
  app.setWebhook(true);
  await until('the conflict', () => row().then((now) => now.problem.kind === 'conflict' && !now.connected_at));
  app.setWebhook(false);
  await connected();
  expect((await row()).problem).toBeNull();

  await setBotProblem(ctx, bot, problem('conflict'));
  ctx.bus.wake(botTopic(bot.id));
  await until("an earlier holder's conflict to be cleared", async () => !(await row()).problem, 7000);

  await setBotProblem(ctx, bot, problem('unreachable'));
  const { held_until } = await row();
  ctx.bus.wake(botTopic(bot.id));
  await until('a renewal', async () => (await row()).held_until > held_until);
  expect((await row()).problem.kind).toBe('unreachable');
});

it('waits as long as the app asks before it connects again', async () => {
  const { app, connected, row } = await setUp();
  const before = await connected();
  const limitedAt = Date.now();
  app.endPolls({ ok: false, error_code: 429, description: 'Too Many Requests', parameters: { retry_after: 1 } });
  await until('a new connection', async () => (await row()).connected_at > before);
  expect((await row()).connected_at - limitedAt).toBeGreaterThan(950);
});

it('stops when a sender finds the token revoked', async () => {
  const { ctx, bot, row, connected, closed } = await setUp();
  await connected();
  await setBotProblem(ctx, bot, problem('revoked'));
  await closed();
  expect(await row()).toMatchObject({ held_by: null, connected_at: null });
});

it('stops when the org is deleted', async () => {
  const { ctx, connected, closed } = await setUp();
  await connected();
  await ctx.db.identity.delete(orgs).where(eq(orgs.id, ctx.orgId));
  ctx.bus.wake(accessTopic(ctx.orgId));
  await closed();
});

it('releases the bot as the server stops', async () => {
  const { row, connected, closed, stop } = await setUp();
  await connected();
  await stop();
  expect(await row()).toMatchObject({ held_by: null, held_until: null, connected_at: null });
  await closed();
});
