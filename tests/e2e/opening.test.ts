import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startTenant } from '../support/tenant.ts';
import { isRunning, parentOf } from '../support/wait.ts';

let tenant;
let api;
const codes = (result) => result.notices.map((notice) => notice.code);
const sessionsOf = (repo) => api.list('GET /v1/sessions', { query: { repoId: repo.id } });

beforeAll(async () => {
  tenant = await startTenant();
  api = tenant.api;
});
afterAll(() => tenant?.close());

/** A machine whose shell is a script, which can count its launches or fail. */
async function machineWithShell(name, script) {
  const SHELL = join(tenant.dir, `${name}.sh`);
  writeFileSync(SHELL, `#!/bin/sh\n${script}\nexec /bin/bash "$@"\n`, { mode: 0o755 });
  const machine = await tenant.addMachine({ name: `${name}-box`, env: { SHELL }, repos: [{ name }] });
  return machine.listedRepo(name);
}

test('20 reads at once start one process, and exactly one says so', async () => {
  const launches = join(tenant.dir, 'launches');
  const repo = await machineWithShell('race', `echo $$ >> '${launches}'`);

  const results = await Promise.all(Array.from({ length: 20 }, () => api.tool('read_terminal', { repo: 'race' })));

  const [session, ...others] = await sessionsOf(repo);
  expect(others).toEqual([]);
  expect(readFileSync(launches, 'utf8')).toBe(`${session.pid}\n`);
  for (const result of results) {
    expect(result).toMatchObject({ ok: true, live: true, sessionId: session.id });
    expect(result.screen.text.trim()).not.toBe('');
  }
  const notices = results.flatMap((result) => result.notices);
  expect(notices).toMatchObject([{ code: 'session_opened', sessionId: session.id }]);
  for (const fact of ['race', 'race-box', 'shell', session.id.slice(0, 8), 'fresh'])
    expect(notices[0].text).toContain(fact);
});

test("a failed launch leaves no live row and gives the engine's own error", async () => {
  const broken = join(tenant.dir, 'broken');
  writeFileSync(broken, '');
  const repo = await machineWithShell('flaky', `if [ -e '${broken}' ]; then echo 'licence expired'; exit 7; fi`);

  const result = await api.tool('read_terminal', { repo: 'flaky' });
  expect(result).toMatchObject({ ok: false, code: 'launch_failed', notices: [] });
  expect(result.text).toMatch(/7.*licence expired/s);
  const refused = await api.post('/v1/sessions', { repoId: repo.id, prompt: 'echo kept' });
  expect(refused.body.error).toMatchObject({
    code: 'launch_failed',
    message: expect.stringContaining('licence expired'),
  });
  const failed = { state: 'ended', endReason: 'launch_failed' };
  const rows = await sessionsOf(repo);
  expect(rows).toMatchObject([failed, failed]);
  const prompt = (await api.events(rows[0].id)).filter(({ type }) => type === 'message.state');
  expect(prompt.map(({ data }) => data)).toMatchObject([{ state: 'queued', text: 'echo kept' }, { state: 'returned' }]);

  rmSync(broken);
  expect(codes(await api.tool('read_terminal', { repo: 'flaky' }))).toEqual(['session_opened']);
});

test('a failed re-attach still offers the saved screen, and ends nothing', async () => {
  const repo = await tenant.addRepo({ name: 'frozen' });
  await api.tool('send_to_cli', { repo: 'frozen', text: 'echo $((6 * 7))' });
  const read = () => api.tool('read_terminal', { repo: 'frozen' });
  await expect.poll(async () => (await read()).screen.text).toContain('42');

  const daemon = tenant.machine.runner.child;
  daemon.kill('SIGSTOP');
  onTestFinished(() => daemon.kill('SIGCONT'));
  const result = await read();
  daemon.kill('SIGCONT');

  const [session, ...others] = await sessionsOf(repo);
  expect([session.state, others]).toEqual(['live', []]);
  expect(result).toMatchObject({ ok: false, code: 'runner_offline', live: false, sessionId: session.id });
  expect(result.text).toMatch(/did not answer.*old screen.*\n42/s);
  await expect.poll(read).toMatchObject({ ok: true, sessionId: session.id, notices: [] });
});

test('a session whose host was killed is ended as lost, and the next read says so', async () => {
  const repo = await tenant.addRepo({ name: 'lost' });
  const first = await api.startSession(repo.id);
  process.kill(parentOf(first.pid), 'SIGKILL');
  await expect.poll(() => isRunning(first.pid)).toBe(false);

  const result = await api.tool('read_terminal', { repo: 'lost' });
  expect(codes(result)).toEqual(['session_opened', 'previous_session_lost']);
  expect(await sessionsOf(repo)).toMatchObject([{ id: result.sessionId, state: 'live' }, { endReason: 'lost' }]);
});

test('with no primary, several live sessions are listed and one alone is promoted', async () => {
  const repo = await tenant.addRepo({ name: 'crowd' });
  const [a, b, c] = [await api.startSession(repo.id), await api.startSession(repo.id), await api.startSession(repo.id)];
  expect([a, b, c].map((session) => session.primary)).toEqual([true, false, false]);
  expect(await api.tool('read_terminal', { repo: 'crowd' })).toMatchObject({ sessionId: a.id, siblings: [b.id, c.id] });

  expect(await api.tool('end_session', { repo: 'crowd' })).toMatchObject({ ok: true, sessionId: a.id });
  expect(isRunning(a.pid)).toBe(false);
  const refused = await api.tool('send_to_cli', { repo: 'crowd', text: 'true' });
  expect(refused).toMatchObject({ ok: false, code: 'ambiguous' });
  for (const { id } of [b, c]) expect(refused.text).toContain(id.slice(0, 8));

  await api.tool('end_session', { session: b.id.slice(0, 8) });
  expect(await api.tool('read_terminal', { repo: 'crowd' })).toMatchObject({ sessionId: c.id, notices: [] });
  expect((await api.call('GET /v1/sessions/{id}', { id: c.id })).primary).toBe(true);
  expect(await api.tool('read_terminal', { session: a.id })).toMatchObject({
    ok: false,
    code: 'session_ended',
    live: false,
  });
});

test('a repo is named by id, by name in any case, or with its machine, and never guessed', async () => {
  const other = await tenant.addMachine({ name: 'Desk', repos: [{ name: 'Demo' }] });
  const twin = await other.listedRepo('Demo');

  const unclear = await api.tool('read_terminal', { repo: 'demo' });
  expect(unclear).toMatchObject({ ok: false, code: 'ambiguous' });
  expect(unclear.text).toMatch(/Demo@Desk/);
  expect(await api.tool('read_terminal', { repo: 'nope' })).toMatchObject({ ok: false, code: 'repo_not_found' });
  expect([await sessionsOf(twin), await sessionsOf(tenant.repo)]).toEqual([[], []]);

  const { sessionId } = await api.tool('read_terminal', { repo: ' DEMO@desk ' });
  expect(await sessionsOf(twin)).toMatchObject([{ id: sessionId }]);
  expect(await api.tool('read_terminal', { repo: twin.id.toUpperCase() })).toMatchObject({ sessionId });
  expect((await api.tool('list_repos')).text).toMatch(/^Demo@Desk: .* online$/m);
  expect((await api.tool('list_sessions', { repo: twin.id })).text).toMatch(new RegExp(`^${sessionId}: shell[^\n]*$`));
});

test('an engine that the machine does not have is refused, with those that it has', async () => {
  const { status, body } = await api.post('/v1/sessions', { repoId: tenant.repo.id, engine: 'emacs' });
  expect([status, body.error.code]).toEqual([409, 'unsupported_engine']);
  expect(body.error.message).toContain('shell');
});
