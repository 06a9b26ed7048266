import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { drive } from '../engines/support/driver.ts';
import { seedEndedSessions } from '../support/ended-sessions.ts';
import { startStack } from '../support/stack.ts';

let stack;
let api;
let teammate;

beforeAll(async () => {
  stack = await startStack();
  api = stack.api;
  teammate = await stack.addMember('teammate');
});
afterEach(async () => {
  await api.stopSessions();
  await stack.sql`delete from timelines`;
  await stack.sql`delete from shares`;
});
afterAll(() => stack?.close());

const overview = async (as = api) => (await as.get('/v1/overview')).body;
const ids = (sessions) => sessions.map(({ id }) => id);
const shelf = async (name) => ids((await overview()).shelves[name].items);

/** Kills the session's host, as a restart of the machine would. */
async function lose({ id }) {
  const journal = readFileSync(join(stack.machine.home, 'runner/sessions', id, 'journal.jsonl'), 'utf8');
  process.kill(JSON.parse(journal.split('\n')[0]).host.pid, 'SIGKILL');
  await drive(api, id).reaches({ endReason: 'lost' });
}

test('open sessions come by what needs me, and an ended one can be named, pinned and archived', async () => {
  const sessions = [];
  for (const prompt of [undefined, undefined, 'sleep 600'])
    sessions.push(await api.startSession(stack.repo.id, { prompt }));
  const [asking, idle, working] = ids(sessions);
  await stack.sql`insert into asks (id, org_id, session_id, kind, title, detail)
    values (${randomUUID()}, ${stack.org.orgId}, ${asking}, 'permission', 'May I?', '{}')`;
  await expect
    .poll(async () => (await overview()).open)
    .toMatchObject([
      { id: asking, needsYou: true, branch: 'main' },
      { id: idle, needsYou: false },
      { id: working, activity: 'working' },
    ]);

  const change = (body) => api.patch(`/v1/sessions/${idle}`, body);
  expect((await change({ archived: true })).status).toBe(409);
  expect((await change({ name: ' Fix\r\n <it> ', pinned: true })).body.title).toBe('Fix <it>');
  expect((await change({ name: ' ' })).body).toMatchObject({ title: null, pinned: true });
  for (const { id } of sessions) await api.call('POST /v1/sessions/{id}/stop', { id });
  expect([await shelf('pinned'), await shelf('ended')]).toEqual([[idle], [working, asking]]);
  await change({ archived: true });
  expect([await shelf('pinned'), await shelf('archived')]).toEqual([[], [idle]]);
});

test('a lost session stays in view, and resuming it many times at once gives one, with its name, worktree and shares', async () => {
  const lost = await api.startSession(stack.repo.id, { worktree: 'mine' });
  await api.call('PATCH /v1/sessions/{id}', { id: lost.id, body: { name: 'Checkout' } });
  await api.call('PUT /v1/sessions/{id}/shares/{userId}', {
    id: lost.id,
    userId: teammate.userId,
    body: { access: 'drive' },
  });
  await lose(lost);
  expect(await shelf('interrupted')).toEqual([lost.id]);
  expect((await teammate.api.post(`/v1/sessions/${lost.id}/resume`)).status).toBe(403);

  const answers = await Promise.all([1, 2, 3].map(() => api.post(`/v1/sessions/${lost.id}/resume`)));
  const { open } = await overview(teammate.api);
  expect(open).toMatchObject([{ name: 'Checkout', cwd: lost.cwd, state: 'live', access: 'drive', primary: false }]);
  expect(answers.map(({ body }) => body.id)).toEqual([open[0].id, open[0].id, open[0].id]);
  expect(await shelf('interrupted')).toEqual([]);
  await api.call('POST /v1/sessions/{id}/stop', { id: open[0].id });
});

test('one that fails to resume stays in view, and holds up no other', async () => {
  const [gone, fine] = [
    await api.startSession(stack.repo.id, { worktree: 'gone' }),
    await api.startSession(stack.repo.id),
  ];
  await Promise.all([gone, fine].map(lose));
  await api.call('POST /v1/repos/{id}/worktrees/remove', { id: stack.repo.id, body: { name: 'gone' } });
  execFileSync('git', ['branch', '--delete', 'gone'], { cwd: stack.repo.path, env: stack.machine.env });

  const { code, stderr } = await stack.cli(['session', 'resume-all']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('its branch, gone, are both gone')]);
  expect(await shelf('interrupted')).toEqual([gone.id]);
  const { open } = await overview();
  expect(open).toMatchObject([{ primary: true }]);

  await lose(open[0]);
  await api.tool('read_terminal');
  expect(await shelf('interrupted')).toEqual([gone.id]);
});

test('a shelf is paged with nothing missed or doubled, through every way of seeing it', async () => {
  await seedEndedSessions(stack, 70);
  const ended = ids(await api.list('GET /v1/overview/ended', { query: { limit: 7 } }));
  expect(ended.toSorted()).toEqual(ids(await stack.sql`select id from sessions where shelf = 'ended' order by id`));
  for (const id of [ended[3], ended[30]])
    await api.call('PUT /v1/sessions/{id}/shares/{userId}', { id, userId: teammate.userId, body: { access: 'drive' } });
  expect(await teammate.api.list('GET /v1/overview/ended')).toHaveLength(2);
  await api.call('PUT /v1/repos/{id}/shares/{userId}', {
    id: stack.repo.id,
    userId: teammate.userId,
    body: { access: 'view' },
  });
  expect(ids(await teammate.api.list('GET /v1/overview/ended', { query: { limit: 9 } }))).toEqual(ended);
});
