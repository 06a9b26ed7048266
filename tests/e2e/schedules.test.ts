import { randomUUID } from 'node:crypto';
import { Failure, MAX_FIRINGS, MAX_SCHEDULES_PER_ORG, shortId } from '@farhand/protocol';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { Api } from '../support/api.ts';
import { Clock, HOUR_MS } from '../support/clock.ts';
import { startPushServer } from '../support/push-server.ts';
import { addSchedule, FAR_OFF } from '../support/schedules.ts';
import { addScriptedRunner } from '../support/scripted-runner.ts';
import { type Stack, startStack } from '../support/stack.ts';
import { columnsWith } from '../support/walk-routes.ts';

const clock = new Clock();
let stack: Stack;
let service;
let phone;
let runner;
let repo;
/** What the machine does in place of its usual answer, by method. */
let instead;

async function phoneOf(api) {
  const browser = service.addBrowser();
  await api.call('POST /v1/notifications/subscribe', { body: browser.subscription });
  return browser.received;
}

beforeAll(async () => {
  service = await startPushServer();
  stack = await startStack({ serverEnv: { FARHAND_PUSH_HOSTS: service.origin, ...clock.env } });
});
beforeEach(async () => {
  await stack.sql`delete from schedules`;
  await stack.sql`delete from push_subscriptions`;
  if (repo) await stack.api.call('DELETE /v1/runners/{id}', { id: repo.runnerId });
  phone = await phoneOf(stack.api);
  ({ runner, repo } = await addScriptedRunner(stack.api));
  instead = {};
  const usual = {
    ...runner.handlers(),
    'worktree.plan': async ({ wanted }) => ({
      worktree: { branch: wanted.name, create: true, commit: 'a'.repeat(40) },
      notes: [],
    }),
    'worktree.dropUnchanged': async () => ({ keptBecause: null }),
  };
  const answer = (name) => (params) => (instead[name] ?? usual[name])(params, usual[name]);
  runner.handlers = () => Object.fromEntries(Object.keys(usual).map((name) => [name, answer(name)]));
  runner.hasTurns = true;
  runner.cut();
  await runner.connect();
});
afterAll(async () => {
  runner?.cut();
  await stack?.close();
  service.close();
  clock.remove();
});

const add = (settings = {}, api = stack.api) => addSchedule(api, stack.sql, { repoId: repo.id, ...settings });
const session = (id) => stack.api.call('GET /v1/sessions/{id}', { id });
const runsHere = () => stack.sql`select from runs join sessions s on s.id = session_id where repo_id = ${repo.id}`;
const told = (received, like) => expect.poll(() => received).toContainEqual(expect.objectContaining(like));
const has = (text) => expect.stringContaining(text);
const ERROR = { error: { kind: 'other', text: 'API Error: 400' } };

async function working(schedule) {
  const firing = await schedule.newest({ state: 'running' });
  await expect.poll(() => runner.sessions.get(firing.sessionId).turnId).toBeDefined();
  return firing;
}
async function runToEnd(schedule, ending = {}) {
  expect((await schedule.run()).status).toBe(200);
  const { id, sessionId } = await working(schedule);
  await runner.endTurn(sessionId, ending);
  return schedule.newest({ id, worktree: { fate: expect.stringMatching(/kept|removed/) } });
}
async function goOffline() {
  runner.cut();
  await expect.poll(async () => (await stack.api.list('GET /v1/runners')).at(-1).connectivity).toBe('offline');
}
async function teammate(name = randomUUID()) {
  const member = await stack.addMember(name);
  await stack.api.put(`/v1/repos/${repo.id}/shares/${member.userId}`, { access: 'drive' });
  return member;
}

test('starts a run at its time, with nobody present, so its approvals and its end are told', async () => {
  const schedule = await add({ mode: 'Plan', maxSteps: 2 });
  await schedule.dueIn(400);
  const { sessionId, runId, late, worktree } = await working(schedule);
  expect(late).toBeNull();
  expect(worktree.branch).toMatch(/^farhand\/update-the-dependencies-\d{4}-\d\d-\d\d-\d{4}-\w{4}$/);
  expect(runner.heard).toEqual(['Update the dependencies']);
  expect(await session(sessionId)).toMatchObject({ mode: 'plan', worktree: true });
  expect(await stack.api.call('GET /v1/runs/{id}', { id: runId })).toMatchObject({ maxSteps: 2 });

  await runner.happen(sessionId, 'ask.raised', { id: randomUUID(), kind: 'permission', title: 'Push', detail: {} });
  await told(phone, { kind: 'ask', body: 'Push' });
  await runner.endTurn(sessionId);
  await told(phone, { title: 'scripted: run done' });
  await schedule.newest({ state: 'done', worktree: { fate: 'removed' } });
  expect(await session(sessionId)).toMatchObject({ endReason: 'stopped' });
  expect(Date.parse((await schedule.read()).nextAt)).toBeGreaterThan(Date.now());
});

test('times that pass while the machine is offline wait, run once when it is back, and say how late', async () => {
  const schedule = await add();
  await goOffline();
  expect((await schedule.run()).body.error.code).toBe('runner_offline');
  for (const times of [1, 2, 3]) {
    await schedule.dueIn(-(4.5 - times) * HOUR_MS);
    await schedule.newest({ state: 'waiting', times, reason: has('Waiting for scripted') });
  }
  expect(await schedule.read()).toMatchObject({ failures: 0, pausedBecause: null, connectivity: 'offline' });

  await runner.connect();
  const late = 'It started 3 hours late, once for 3 missed times.';
  const { sessionId } = await working(schedule);
  expect(await schedule.firings()).toMatchObject([{ late }]);
  expect((await stack.api.events(sessionId)).map(({ data }) => data)).toContainEqual({
    code: 'started_by_schedule',
    text: has(late),
  });
  await runner.endTurn(sessionId);
  await told(phone, { kind: 'run', body: has(late) });
  expect(await runsHere()).toHaveLength(1);
});

test('times that pass while the server sleeps run once when it wakes', async () => {
  const schedule = await add({ cron: `0 ${(new Date().getUTCHours() + 12) % 24} * * *` });
  onTestFinished(async () => {
    await stack.killServer();
    clock.setAhead(0);
    await stack.sql`drop schema bullmq cascade`;
    await stack.startServer();
  });
  await expect.poll(() => columnsWith(stack.sql, `schedule-timer-${schedule.id}`)).not.toEqual([]);
  clock.setAhead(72 * HOUR_MS);
  await schedule.newest({ state: 'running', late: 'It started 2 days late, once for 3 missed times.' });
  expect(await runsHere()).toHaveLength(1);
});

test('never overlaps a run, paused or not, and records the times that it skipped', async () => {
  const schedule = await add();
  const requestId = randomUUID();
  const [first, again] = await Promise.all([schedule.run(requestId), schedule.run(requestId)]);
  expect([first.status, again.body]).toEqual([200, first.body]);
  const { runId, sessionId } = await working(schedule);
  await schedule.dueIn(-1000);
  await schedule.newest({ state: 'skipped', times: 1, reason: has('still going') });
  expect(await schedule.read()).toMatchObject({ skipped: 1, last: { hold: null } });
  await runner.link.peer.request('session.status', { sessionId, activity: 'waiting', hold: 'dialog' });
  await expect.poll(async () => (await schedule.read()).last.hold).toBe('person');
  const { stdout } = await stack.cli(['schedule', 'ls']);
  expect(stdout).toMatch(/needs you .*waiting for a person.*has skipped 1 time so far/s);
  await stack.api.call('POST /v1/runs/{id}/pause', { id: runId });
  await schedule.dueIn(-1000);
  await schedule.newest({ state: 'skipped', times: 2 });
  expect(await schedule.run()).toMatchObject({ status: 409, body: { error: { message: has('still going') } } });
  expect(await schedule.read()).toMatchObject({ skipped: 2, last: { runId, hold: 'paused', reason: has('Paused') } });

  await stack.api.call('POST /v1/runs/{id}/stop', { id: runId });
  expect((await schedule.run(requestId)).body).toEqual({ runId, sessionId });
  const both = await Promise.all([schedule.run(), schedule.run()]);
  expect(both.map(({ status }) => status).sort()).toEqual([200, 409]);
  expect(await schedule.read()).toMatchObject({ skipped: 0 });
  expect(await runsHere()).toHaveLength(2);
});

test.each([
  ['its worktree is planned', 'worktree.plan', false],
  ['its session is launched', 'session.launch', false],
  ['its run is stored', 'review.fingerprint', true],
])('a time runs once though the server is killed before %s', async (_, method, isLaunched) => {
  const schedule = await add();
  const reached = new Promise((resolve) => {
    instead[method] = () => new Promise(resolve);
  });
  await schedule.dueIn(-1000);
  await reached;
  await stack.killServer();
  runner.cut();
  instead = {};
  await stack.sql`drop schema bullmq cascade`;
  await stack.startServer();
  expect(runner.sessions.size).toBe(isLaunched ? 1 : 0);
  await runner.connect();
  await working(schedule);
  expect([runner.sessions.size, runner.heard.length, (await runsHere()).length]).toEqual([1, 1, 1]);
  expect(await schedule.firings()).toHaveLength(1);
});

test('three failures in a row pause it, a stop is none, a success resets, and resuming makes up for nothing', async () => {
  const schedule = await add();
  await runToEnd(schedule, ERROR);
  await runToEnd(schedule);
  expect(await schedule.read()).toMatchObject({ failures: 0 });
  await runToEnd(schedule, ERROR);
  await runToEnd(schedule, { outcome: 'interrupted' });
  const { sessionId, runId } = (await schedule.run()).body;
  await stack.api.call('POST /v1/sessions/{id}/stop', { id: sessionId });
  const { state, reason } = await stack.api.call('GET /v1/runs/{id}', { id: runId });
  await schedule.newest({ id: runId, state, reason });
  await runToEnd(schedule, ERROR);
  expect(await schedule.read()).toMatchObject({ failures: 2, pausedBecause: null });

  instead['session.launch'] = () => Promise.reject(new Failure('launch_failed', 'No such program.'));
  expect((await schedule.run()).body.error).toMatchObject({ code: 'launch_failed', message: has('No such program') });
  const because = expect.stringMatching(/3 times in a row.*No such program/);
  expect(await schedule.read()).toMatchObject({ nextAt: null, pausedBecause: because });
  await told(phone, { kind: 'schedule', title: 'scripted: schedule paused', path: 'schedules' });

  const resumed = await stack.api.call('POST /v1/schedules/{id}/resume', { id: schedule.id });
  expect(resumed).toMatchObject({ failures: 0, pausedBecause: null, last: { state: 'failed' } });
  expect(Date.parse(resumed.nextAt)).toBeGreaterThan(Date.now());
});

test('a time that waits for its machine, or is being started, gets no run once the schedule is paused', async () => {
  const schedule = await add();
  const pause = () => stack.api.call('POST /v1/schedules/{id}/pause', { id: schedule.id });
  await goOffline();
  await schedule.dueIn(-1000);
  await schedule.newest({ state: 'waiting' });
  expect((await pause()).last).toMatchObject({ state: 'skipped' });
  await stack.api.call('POST /v1/schedules/{id}/resume', { id: schedule.id });
  await runner.connect();

  instead['session.launch'] = (params, usual) => pause().then(() => usual(params));
  await schedule.dueIn(-1000);
  const { sessionId } = await schedule.newest({ state: 'skipped', worktree: { fate: 'removed' } });
  expect(await session(sessionId)).toMatchObject({ state: 'ended' });
  expect(await runsHere()).toHaveLength(0);
});

test.each([
  ['may no longer drive', ({ userId }) => stack.api.put(`/v1/repos/${repo.id}/shares/${userId}`, { access: 'view' })],
  ['now a viewer', ({ userId }) => stack.api.patch(`/v1/members/${userId}`, { role: 'viewer' })],
  ['no longer in the org', ({ userId }) => stack.api.delete(`/v1/members/${userId}`)],
  ['was revoked', () => stack.api.delete(`/v1/runners/${repo.runnerId}`)],
  ['was removed from', () => runner.link.peer.request('inventory', { repos: [], engines: [] })],
])('is paused at once, and says so, when its owner loses access: %s', async (cause, takeAway) => {
  const member = await teammate();
  const theirs = await phoneOf(member.api);
  const { id } = await add({}, member.api);
  await takeAway(member);
  await expect
    .poll(() => stack.api.list('GET /v1/schedules'))
    .toMatchObject([{ id, nextAt: null, pausedBecause: has(cause) }]);
  await told(phone, { kind: 'schedule', body: has(cause) });
  if (cause === 'no longer in the org') return;
  await told(theirs, { kind: 'schedule', body: has(cause), path: 'schedules' });
  expect((await member.api.post(`/v1/schedules/${id}/resume`)).body.error.message).toContain(cause);
});

test('does not outlast the token that set it up', async () => {
  const made = await stack.api.call('POST /v1/tokens', { body: { name: 'script' } });
  const { id } = await add({}, new Api(stack.url, made.token));
  await stack.api.call('DELETE /v1/tokens/{id}', { id: made.id });
  await stack.sql`update schedules set next_at = now() where id = ${id}`;
  runner.cut();
  await runner.connect();
  await expect.poll(() => stack.api.list('GET /v1/schedules')).toMatchObject([{ pausedBecause: has('token') }]);
  expect(await runsHere()).toHaveLength(0);
});

test("a teammate hears how their run ended, and the machine's owner may pause their schedule but not use it", async () => {
  const member = await teammate();
  const theirs = await phoneOf(member.api);
  const schedule = await add({}, member.api);
  await runToEnd(schedule);
  await told(theirs, { kind: 'run', title: has('run done') });
  const path = `/v1/schedules/${schedule.id}`;
  expect((await stack.api.post(`${path}/pause`)).body).toMatchObject({ yours: false, nextAt: null });
  await told(theirs, { kind: 'schedule', body: has('paused it') });
  const refused = [
    await stack.api.post(`${path}/resume`),
    await stack.api.post(`${path}/run`, { id: randomUUID() }),
    await stack.api.patch(path, { objective: 'Mine' }),
  ];
  expect(refused.map(({ status }) => status)).toEqual([403, 403, 403]);
  expect(await (await teammate()).api.list('GET /v1/schedules')).toEqual([]);
});

test("without a worktree it has a session of its own, which is not the repo's primary", async () => {
  const schedule = await add({ worktree: false });
  await schedule.run();
  const first = await working(schedule);
  expect(await session(first.sessionId)).toMatchObject({ primary: false, worktree: false });
  const own = await stack.api.startSession(repo.id);
  await runner.endTurn(first.sessionId);
  await expect.poll(() => session(first.sessionId)).toMatchObject({ state: 'ended' });
  expect((await schedule.run()).body.sessionId).not.toBe(own.id);
});

test.each([true, false])(
  'whoever names only the repo gets a session of their own, with worktree %s',
  async (worktree) => {
    const { sessionId } = (await (await add({ worktree })).run()).body;
    const sent = await stack.api.tool('send_to_cli', { repo: repo.id, text: 'Hello' });
    expect(sent).toMatchObject({ ok: true, sessionId: expect.not.stringContaining(sessionId) });
  },
);

test('a session with changes lasts until the next run or until room is needed, and one that was taken up stays', async () => {
  instead['worktree.dropUnchanged'] = async () => ({ keptBecause: 'It has commits of its own.' });
  const [schedule, other] = [await add(), await add()];
  const stateOf = async ({ sessionId }) => (await session(sessionId)).state;
  const taken = await runToEnd(schedule);
  expect(taken).toMatchObject({ worktree: { fate: 'kept' }, reason: has('commits of its own') });
  await stack.api.post(`/v1/sessions/${taken.sessionId}/messages`, { id: randomUUID(), text: 'One more thing' });
  await runner.endTurn(taken.sessionId);
  const [second, third] = [await runToEnd(schedule), await runToEnd(schedule)];
  expect(await Promise.all([taken, second, third].map(stateOf))).toEqual(['live', 'ended', 'live']);

  await stack.serverCli(['admin', 'quota', stack.org.orgId, '--live-sessions', '2']);
  onTestFinished(() => stack.serverCli(['admin', 'quota', stack.org.orgId, '--live-sessions', '500']));
  expect((await other.run()).status).toBe(200);
  expect(await Promise.all([taken, third].map(stateOf))).toEqual(['live', 'ended']);
});

test('cleans up after a deleted schedule, though its machine goes offline first', async () => {
  const schedule = await add();
  await schedule.run();
  const { sessionId } = await working(schedule);
  await stack.api.call('DELETE /v1/schedules/{id}', { id: schedule.id });
  expect(await stack.api.list('GET /v1/schedules')).toEqual([]);
  const cut = new Promise((resolve) => {
    instead['worktree.dropUnchanged'] = async () => resolve(runner.cut());
  });
  await runner.endTurn(sessionId);
  await cut;
  const dropped = [];
  instead['worktree.dropUnchanged'] = (params, usual) => dropped.push(params.dryRun) && usual();
  await runner.connect();
  await expect.poll(() => stack.sql`select from schedules`).toHaveLength(0);
  expect([dropped, (await session(sessionId)).state]).toEqual([[true, false], 'ended']);
});

test('neither the next run nor a deletion stops a session with a job, which goes once that has ended', async () => {
  instead['worktree.dropUnchanged'] = async () => ({ keptBecause: 'It has commits of its own.' });
  const schedule = await add();
  const first = await runToEnd(schedule);
  instead['session.work'] = async ({ sessionId }) => ({ work: sessionId === first.sessionId ? 'job' : null });
  const last = await runToEnd(schedule);
  await stack.api.call('DELETE /v1/schedules/{id}', { id: schedule.id });
  await expect.poll(() => session(last.sessionId)).toMatchObject({ state: 'ended' });
  expect(await session(first.sessionId)).toMatchObject({ state: 'live' });

  await goOffline();
  instead = {};
  await runner.connect();
  await expect.poll(() => stack.sql`select from schedules`).toHaveLength(0);
  expect(await session(first.sessionId)).toMatchObject({ state: 'ended' });
});

test('removes the worktree of a session that was deleted first', async () => {
  const schedule = await add();
  await schedule.run();
  const { sessionId } = await working(schedule);
  instead['worktree.dropUnchanged'] = () => new Promise(() => {});
  await stack.api.call('DELETE /v1/sessions/{id}', { id: sessionId });
  runner.sessions.delete(sessionId);
  await goOffline();
  instead = {};
  await runner.connect();
  await schedule.newest({ state: 'failed', sessionId: null, worktree: { fate: 'removed' } });
});

test('the history and the notification say that the base was not fetched and that the setup failed', async () => {
  const note = 'main could not be fetched from origin.';
  instead['worktree.plan'] = async (params, usual) => ({ ...(await usual(params)), notes: [note] });
  const schedule = await add();
  await schedule.run();
  const { sessionId } = await working(schedule);
  await runner.happen(sessionId, 'setup.finished', { command: 'exit 3', exitCode: 3, output: '' });
  await runner.endTurn(sessionId);
  const both = has(`${note} Its worktree's setup failed with code 3.`);
  await schedule.newest({ state: 'done', reason: both });
  await told(phone, { kind: 'run', body: both });
});

test('a repo that can have no worktree is refused with the remedy, when it is set up and when it runs', async () => {
  const earlier = await add();
  instead['worktree.obstacle'] = async () => ({ obstacle: '/scripted has no commits yet' });
  instead['worktree.plan'] = () => Promise.reject(new Failure('conflict', 'It has no commits.'));
  const plain = await add({ worktree: false });
  const refused = [
    await stack.api.post('/v1/schedules', { repoId: repo.id, cron: FAR_OFF, timeZone: 'UTC', objective: 'x' }),
    await stack.api.patch(`/v1/schedules/${plain.id}`, { worktree: true }),
    await earlier.run(),
  ];
  for (const { body } of refused) expect(body.error?.message).toMatch(/no commits yet.*--no-worktree.*Fresh worktree/);
  expect((await stack.api.patch(`/v1/schedules/${earlier.id}`, { worktree: false })).status).toBe(200);
});

test('the agent gets the secret in an objective, which is shown, exported and stored only masked', async () => {
  const secret = `ghp_${'Scheduled0'.padEnd(36, 'x')}`;
  const schedule = await add({ objective: `Deploy with ${secret}` });
  const change = (objective) => stack.api.patch(`/v1/schedules/${schedule.id}`, { objective });
  expect((await change((await schedule.read()).objective)).body.objective).toBe('Deploy with [masked]');
  expect((await change('Deploy twice with [masked]')).body.error.message).toContain('where a secret was');
  await runToEnd(schedule);
  expect(runner.heard).toEqual([`Deploy with ${secret}`]);
  expect(await columnsWith(stack.sql, 'Scheduled0')).toEqual([]);
  const exported = await (await stack.api.fetch('/v1/org/export')).text();
  expect(exported).toMatch(/"record":"schedule".*Deploy with \[masked\].*\n.*"record":"firing"/);
  expect(exported).not.toContain('sealedObjective');
});

test('refuses what could not run, and bounds the schedules and their history', async () => {
  const body = { repoId: repo.id, cron: FAR_OFF, timeZone: 'UTC', objective: 'x' };
  const refusal = async (more) => (await stack.api.post('/v1/schedules', { ...body, ...more })).body.error?.message;
  expect(await refusal({ cron: '*/2 * * * *' })).toContain('2 minutes apart');
  expect(await refusal({ maxMinutes: 0 })).toContain('minutes from 1 to 1440');
  expect(await refusal({ mode: 'yolo' })).toContain('does not allow the mode yolo');
  expect(await refusal({ engine: 'shell' })).toContain('needs an agent');
  const id = randomUUID();
  const schedule = await add({ ...body, id });
  expect([await refusal({ id }), await refusal({ id, objective: 'y' })]).toEqual([undefined, has('another schedule')]);

  await stack.sql`insert into firings (id, org_id, schedule_id, state, reason, due_at)
    select gen_random_uuid(), ${stack.org.orgId}, ${id}, 'done', '', now() from generate_series(1, ${MAX_FIRINGS})`;
  await runToEnd(schedule);
  expect(await stack.sql`select from firings`).toHaveLength(MAX_FIRINGS);
  await stack.sql`insert into schedules select (json_populate_record(s, json_build_object('id', gen_random_uuid()))).*
    from schedules s, generate_series(2, ${MAX_SCHEDULES_PER_ORG})`;
  expect(await refusal()).toContain(`limit of ${MAX_SCHEDULES_PER_ORG}`);
});

test('goes with its org', async () => {
  const { api, orgId } = await stack.addOrg();
  const other = await addScriptedRunner(api);
  onTestFinished(() => other.runner.cut());
  await (await add({ repoId: other.repo.id, worktree: false }, api)).run();
  other.runner.cut();
  await api.call('DELETE /v1/org', { body: { name: (await api.call('GET /v1/org')).name } });
  expect(await stack.sql`select from schedules where org_id = ${orgId}`).toHaveLength(0);
});

test('`farhand schedule` makes, runs, shows, changes, pauses and deletes one, and each is audited', async () => {
  async function cli(...args) {
    const { stdout, stderr } = await stack.cli(['schedule', ...args], { env: { TZ: 'Asia/Tokyo' } });
    return stdout + stderr;
  }
  const made = await cli('add', '--repo', repo.id, '--no-worktree', FAR_OFF, 'Tidy', 'up');
  expect(made).toMatch(/in Asia\/Tokyo.*own folder.*Objective: Tidy up\nNext: (\w{3} \d{4}-\d\d-01 00:00(, |\.)){3}/s);
  const [{ id }] = await stack.api.list('GET /v1/schedules');
  const name = shortId(id);
  expect(made).toContain('Model: default. Mode: default. At most 10 steps and 120 minutes.');
  const noZone = await stack.cli(['schedule', 'add', '--repo', repo.id, FAR_OFF, 'x'], { env: { TZ: '' } });
  expect(noZone.stderr).toContain('--time-zone');
  await stack.sql`update schedules set model = 'retired'`;
  expect(await cli('change', name, '--engine', 'claude')).toContain('clear it with --model ""');
  await stack.sql`update schedules set model = null`;
  expect(await cli('run', name.toUpperCase())).toContain('Started run');
  expect(await cli('show', name)).toMatch(/\(by hand\) +running/);
  expect(await cli('change', name, '--time-zone', 'europe/paris')).toMatch(/Europe\/Paris.*own folder/s);
  await cli('pause', name);
  expect(await cli('ls')).toMatch(/paused +running +Tidy up\n.*paused it/);
  expect(await cli('resume', name)).toContain('Next:');
  expect(await cli('rm', name)).toContain('Its last run goes on.');
  const audited = await stack.api.list('GET /v1/audit', { query: { targetId: repo.id } });
  expect(audited.map(({ action }) => action).reverse()).toEqual(
    ['created', 'run', 'changed', 'paused', 'resumed', 'deleted'].map((what) => `schedule.${what}`),
  );
});
