import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startStack } from '../support/stack.ts';
import { until } from '../support/wait.ts';

let stack;
let api;
let session;
const message = (id) => api.call('GET /v1/sessions/{id}/messages/{messageId}', { id: session.id, messageId: id });

async function goOffline() {
  await stack.stopRunner();
  await stack.machine.waitUntil('offline');
}

beforeAll(async () => {
  stack = await startStack({ repos: [{ name: 'demo' }, { name: 'unused' }] });
  api = stack.api;
  session = await api.startSession(stack.repo.id, { prompt: 'echo $((6 * 7))' });
  await until('a saved screen', async () => (await stack.sql`select text from screens`)[0]?.text.includes('\n42'));
  await stack.addMachine({ name: 'desk' });
  await goOffline();
});
afterAll(() => stack?.close());

test('100 reads with the runner offline write no session row, and each blames the runner', async () => {
  const before = await stack.sql`select * from sessions`;
  const results = await Promise.all(
    Array.from({ length: 100 }, (_, index) => api.tool('read_terminal', { repo: index % 2 ? 'demo' : 'unused' })),
  );
  for (const result of results) {
    expect(result).toMatchObject({ ok: false, code: 'runner_offline', live: false, notices: [] });
    expect(result.text).toMatch(
      /^The runner on machine1 is offline: it was last heard at .* ago\).*`farhand runner`.*desk/,
    );
  }
  expect(await stack.sql`select * from sessions`).toEqual(before);
});

test('the saved screen is offered, and marked as old', async () => {
  const result = await api.tool('read_terminal', { repo: 'demo' });
  expect(result.sessionId).toBe(session.id);
  expect(result.text).toMatch(/old screen, not live.* ago\).*\n42/s);
  expect(await api.call('GET /v1/sessions/{id}/screen', { id: session.id })).toEqual({ ...result.screen, live: false });
});

test('nothing can be started, sent by a tool, stopped or watched, and the session is not called ended', async () => {
  for (const [path, body] of [['/v1/sessions', { repoId: stack.repo.id }], [`/v1/sessions/${session.id}/stop`]]) {
    expect(await api.post(path, body)).toMatchObject({ status: 409, body: { error: { code: 'runner_offline' } } });
  }
  expect((await api.tool('send_to_cli', { repo: 'demo', text: 'ls' })).text).toMatch(/offline.*Nothing was sent/);
  await expect(api.terminal(session.id)).rejects.toThrow('409');
  expect(await api.list('GET /v1/sessions')).toMatchObject([
    { state: 'live', connectivity: 'offline', activity: 'unknown' },
  ]);
});

test('a message waits for the runner, unless it is cancelled or has waited an hour', async () => {
  const [stale, cancelled, fresh] = [randomUUID(), randomUUID(), randomUUID()];
  for (const id of [stale, cancelled, fresh]) {
    const { body } = await api.post(`/v1/sessions/${session.id}/messages`, { id, text: `echo ${id}` });
    expect(body).toMatchObject({ state: 'queued', waitingFor: 'runner' });
  }
  await api.call('POST /v1/sessions/{id}/messages/{messageId}/cancel', { id: session.id, messageId: cancelled });
  await stack.sql`update messages set created_at = now() - interval '61 minutes' where id = ${stale}`;
  await stack.sql`update runners set last_seen_at = now() - interval '2 hours' where id = ${stack.machine.runnerId}`;

  await stack.startRunner();
  onTestFinished(goOffline);
  await expect.poll(() => message(fresh)).toMatchObject({ state: 'delivered' });
  expect(await message(stale)).toMatchObject({
    state: 'returned',
    reason: expect.stringContaining('offline for 1 hour'),
  });
  expect(await message(cancelled)).toMatchObject({ state: 'cancelled' });
  const typed = (await api.events(session.id)).filter(({ type }) => type === 'user.message');
  expect(typed.map(({ data }) => data.text)).toEqual(['echo $((6 * 7))', `echo ${fresh}`]);
  expect((await api.post(`/v1/sessions/${session.id}/messages/${fresh}/cancel`)).status).toBe(409);
  expect((await api.call('GET /v1/sessions/{id}', { id: session.id })).pid).toBe(session.pid);
});

test('a revoked runner stops and says so, its sessions are lost, and tools name the cause', async () => {
  const org = await stack.addOrg();
  const { api } = org;
  const machine = await stack.addMachine({ org, repos: [{ name: 'demo' }] });
  await api.startSession((await machine.listedRepo('demo')).id);
  expect((await api.call('DELETE /v1/runners/{id}', { id: machine.runnerId })).connectivity).toBe('revoked');
  expect(await machine.runner.exited).toMatchObject({ code: 1, stderr: expect.stringMatching(/revoked/) });
  expect(await api.list('GET /v1/sessions')).toMatchObject([{ state: 'ended', endReason: 'lost' }]);
  expect(await api.tool('read_terminal', { repo: 'demo' })).toMatchObject({ code: 'runner_revoked', live: false });
});

test('someone with no runner is told how to pair one', async () => {
  const result = await (await stack.addOrg()).api.tool('read_terminal', { repo: 'demo' });
  expect(result).toMatchObject({
    ok: false,
    code: 'runner_never_paired',
    text: expect.stringContaining(`farhand login ${stack.url}`),
  });
});
