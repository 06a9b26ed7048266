import { randomUUID } from 'node:crypto';
import { expect, it, onTestFinished } from 'vitest';
import { QUICK_SWEEP } from '../support/cli.ts';
import { Clock, HOUR_MS } from '../support/clock.ts';
import { startStack } from '../support/stack.ts';
import { until } from '../support/wait.ts';

/** A stack of the test's own, whose server and runner share a clock. */
async function stackWithClock() {
  const clock = new Clock();
  onTestFinished(() => clock.remove());
  const stack = await startStack({ serverEnv: { ...clock.env, ...QUICK_SWEEP }, runnerEnv: clock.env });
  onTestFinished(() => stack.close());
  const session = (id) => stack.api.call('GET /v1/sessions/{id}', { id });
  const start = async (repo = stack.repo) => (await stack.api.startSession(repo.id)).id;
  return { clock, stack, session, start };
}

it('reaps no session and returns no message on waking from a long sleep', async () => {
  const { clock, stack, session, start } = await stackWithClock();
  const { api } = stack;
  const away = await stack.addMachine({ repos: [{ name: 'away' }] });
  const [idle, ended, waiting] = [await start(), await start(), await start(await away.listedRepo('away'))];
  await api.call('POST /v1/sessions/{id}/stop', { id: ended });
  await api.call('PATCH /v1/org', { body: { retentionDays: 1 } });
  await away.stopRunner();
  await away.waitUntil('offline');
  const message = { id: randomUUID(), text: 'true' };
  await api.call('POST /v1/sessions/{id}/messages', { id: waiting, body: message });

  clock.setAhead(48 * HOUR_MS);
  // A sweep applies retention after it has reaped, and returned stale messages.
  await until('a sweep', async () => (await api.get(`/v1/sessions/${ended}`)).status === 404);
  expect((await session(idle)).state).toBe('live');
  await away.startRunner();
  const state = async () =>
    (await api.call('GET /v1/sessions/{id}/messages/{messageId}', { id: waiting, messageId: message.id })).state;
  await expect.poll(state).toBe('delivered');
});

it('goes on sweeping after the clock is set back, and spares a pinned session and one with a run', async () => {
  const { clock, stack, session, start } = await stackWithClock();
  const [pinned, running, plain] = [await start(), await start(), await start()];
  clock.setAhead(48 * HOUR_MS);
  await stack.api.call('PATCH /v1/sessions/{id}', { id: pinned, body: { pinned: true } });
  await stack.sql`
    insert into runs (id, org_id, owner_id, owner_name, session_id, title, reason, paused, max_steps, prompt, deadline_at)
    select gen_random_uuid(), org_id, owner_id, 'Ada', id, 'Fix it', 'Paused.', true, 1, 'Fix it', now()
    from sessions where id = ${running}`;
  await stack.stopServer();
  stack.serverEnv.FARHAND_IDLE_SECONDS = '2';
  await stack.sql`update sessions set last_active_at = now() + interval '100 hours'`;
  await stack.startServer();
  await stack.machine.waitUntil('online');

  clock.setAhead(0);
  await stack.sql`update sessions set last_active_at = now() - interval '1 hour'`;
  await until('the reap', async () => (await session(plain)).endReason === 'idle');
  const next = await start();
  await until('a later reap', async () => (await session(next)).endReason === 'idle');
  expect([await session(pinned), await session(running)]).toMatchObject([{ state: 'live' }, { state: 'live' }]);
});
