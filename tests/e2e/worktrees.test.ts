import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { drive } from '../engines/support/driver.ts';
import { startTenant } from '../support/tenant.ts';

/** What it does is up to each test, through a file in the repo's own folder. */
const SETUP = 'echo "installing in $PWD"; . "$FARHAND_REPO_PATH/.git/setup"';

let tenant;
let api;
let repo;

beforeAll(async () => {
  tenant = await startTenant({ repos: [{ name: 'shop', setup: SETUP }] });
  ({ api, repo } = tenant);
});
beforeEach(() => setUpWith('true'));
afterAll(() => tenant?.close());

const setUpWith = (script) => writeFileSync(join(repo.path, '.git/setup'), script);
const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], {
    cwd,
    env: tenant.machine.env,
    encoding: 'utf8',
  }).trim();
const worktrees = () => api.list('GET /v1/repos/{id}/worktrees', { id: repo.id });
const remove = (body) => api.post(`/v1/repos/${repo.id}/worktrees/remove`, body);

test('sessions started at once get a worktree and a branch each, and none stands for the repo', async () => {
  const started = await Promise.all(
    [true, true, ' fix/Löwe '].map((worktree) =>
      api.startSession(repo.id, { worktree, prompt: 'echo made > made.txt' }),
    ),
  );
  expect(new Set([repo.path, ...started.map(({ cwd }) => cwd)]).size).toBe(4);
  expect(started[0].branch).toMatch(/^farhand\/echo-made-made-txt-\w{4}$/);
  expect(started[2].branch).toBe('fix/Löwe');
  for (const session of started) {
    expect(session).toMatchObject({ state: 'live', primary: false, worktree: true, settingUp: false });
    expect(git(session.cwd, 'branch', '--show-current')).toBe(session.branch);
    await expect.poll(() => existsSync(join(session.cwd, 'made.txt'))).toBe(true);
  }
  expect(git(repo.path, 'status', '--porcelain')).toBe('');

  for (const { id } of started.slice(1)) await api.call('POST /v1/sessions/{id}/stop', { id });
  const read = await api.tool('read_terminal', { repo: 'shop' });
  expect(read).toMatchObject({ code: 'ambiguous', text: expect.stringContaining(started[0].branch) });

  const first = drive(api, started[0].id);
  await first.deliver('git switch -qc elsewhere; echo switched over');
  await first.reaches({ branch: 'elsewhere', lastLine: 'switched over' });
  await first.stop();
});

test('a slow setup shows its output, outlives the runner, and holds the prompt back even if it fails', async () => {
  setUpWith('read answer; seq 100; echo "no $answer"; exit 3');
  const { id, cwd, ...started } = await api.startSession(repo.id, {
    worktree: 'slow',
    prompt: 'echo once >> prompted',
  });
  expect(started).toMatchObject({ state: 'starting', settingUp: true });
  await tenant.machine.killRunner();
  await tenant.machine.startRunner();

  const session = drive(api, id);
  const terminal = await api.terminal(id);
  await expect.poll(terminal.screen).toContain('installing in');
  terminal.type('network\r');
  await expect
    .poll(() => existsSync(join(cwd, 'prompted')) && readFileSync(join(cwd, 'prompted'), 'utf8'))
    .toBe('once\n');
  terminal.close();
  const [{ exitCode, output }] = await session.dataOf('setup.finished');
  expect(exitCode).toBe(3);
  expect(output).toMatch(/^installing in .*slow\n[\s\S]*\n100\nno network$/);
  await session.stop();
});

test('a session stopped during setup gives its prompt back, and sets up again when it is resumed', async () => {
  setUpWith('sleep 600');
  const session = drive(api, (await api.startSession(repo.id, { worktree: 'cut', prompt: 'echo hello' })).id);
  expect((await session.stop()).body).toMatchObject({ endReason: 'stopped', settingUp: false });
  expect(await session.dataOf('message.state')).toMatchObject([{ text: 'echo hello' }, { state: 'returned' }]);

  setUpWith('echo run >> runs');
  for (const _ of ['sets up', 'does not']) {
    const { id, cwd } = await api.call('POST /v1/sessions/{id}/resume', { id: session.id });
    expect(readFileSync(join(cwd, 'runs'), 'utf8')).toBe('run\n');
    await api.call('POST /v1/sessions/{id}/stop', { id });
  }
});

test('what cannot have a worktree says why, and leaves no session or branch behind', async () => {
  const [plain, empty] = ['plain', 'empty'].map((name) => join(tenant.machine.dir, name));
  for (const folder of [plain, empty]) mkdirSync(folder);
  git(empty, 'init', '--quiet');
  const others = await Promise.all([
    tenant.machine.addRepo({ name: 'plain', path: plain }),
    tenant.machine.addRepo({ name: 'empty', path: empty }),
  ]);
  // Only their ids, since the machine may still be reporting on earlier sessions.
  const state = async () => [(await api.list('GET /v1/sessions')).map(({ id }) => id), git(repo.path, 'branch')];
  const before = await state();
  for (const [body, status, words] of [
    [{ repoId: others[0].id }, 409, 'is not a git checkout'],
    [{ repoId: others[1].id }, 409, 'has no commits yet'],
    [{ worktree: 'main' }, 409, 'The branch main already exists.'],
    [{ worktree: 'main/next' }, 409, 'cannot keep main/next beside it'],
    ...['--force', '../up', 'a b', 'x.lock', '@{-1}'].map((worktree) => [{ worktree }, 400, 'not a valid branch name']),
    [{ conversationId: 'abc' }, 400, 'stays in its own folder'],
    [{ engine: 'claude', model: '--help' }, 400, 'starts with a letter'],
    [{ engine: 'claude', mode: 'bypassPermissions' }, 403, 'Choose one of: manual,'],
  ]) {
    const answer = await api.post('/v1/sessions', { repoId: repo.id, worktree: true, ...body });
    expect([answer.status, answer.body.error?.message]).toEqual([status, expect.stringContaining(words)]);
  }
  expect(await state()).toEqual(before);
});

test('an engine that fails to start frees the branch name again', async () => {
  await tenant.machine.cli(['engine', 'add', 'broken', '--', 'false']);
  const start = async () =>
    (await api.post('/v1/sessions', { repoId: repo.id, engine: 'broken', worktree: 'again' })).body;
  await expect.poll(start).toMatchObject({ error: { code: 'launch_failed' } });
  expect(git(repo.path, 'branch', '--list', 'again')).toBe('');
});

test('a worktree is not removed while in use, nor with uncommitted work unless that is asked for by name', async () => {
  const { id, cwd } = await api.startSession(repo.id, { worktree: 'work/dirty' });
  git(repo.path, 'config', 'status.showUntrackedFiles', 'no');
  writeFileSync(join(cwd, 'notes.txt'), 'mine');
  expect(await worktrees()).toContainEqual({
    name: 'work-dirty',
    path: cwd,
    branch: 'work/dirty',
    base: 'main',
    merged: true,
    unsaved: '1 uncommitted change',
    inUse: true,
  });
  expect((await remove({ name: 'work-dirty', discard: 'work-dirty' })).body.error.code).toBe('busy');
  await api.call('POST /v1/sessions/{id}/stop', { id });
  for (const discard of [undefined, 'yes']) expect((await remove({ name: 'work-dirty', discard })).status).toBe(409);
  for (const shown of [
    { branch: 'work/dirty', unsaved: null },
    { branch: 'other', unsaved: '1 uncommitted change' },
  ]) {
    expect((await remove({ name: 'work/dirty', discard: 'work-dirty', shown })).body.error).toMatchObject({
      code: 'conflict',
      message: 'work-dirty has changed since it was listed, so it was kept. Look at it again.',
    });
  }
  expect((await remove({ name: '../../..' })).status).toBe(404);
  expect(readFileSync(join(cwd, 'notes.txt'), 'utf8')).toBe('mine');

  const removal = await tenant.machine.cli(['worktree', 'remove', 'work/dirty', '--repo', 'shop', '--discard']);
  expect(removal.stdout).toContain('Removed');
  expect(existsSync(cwd)).toBe(false);
});

test('commits survive a worktree, and resuming checks them out again', async () => {
  const { id, cwd } = await api.startSession(repo.id, { worktree: 'kept' });
  await api.call('POST /v1/sessions/{id}/stop', { id });
  git(cwd, 'switch', '--quiet', '--detach');
  git(cwd, 'commit', '--allow-empty', '--message=Kept');
  expect((await remove({ name: 'kept' })).body.error.message).toContain('1 commit on no branch');
  git(cwd, 'switch', '--quiet', '--force-create', 'kept');

  for (const lose of [() => remove({ name: 'kept' }), () => rmSync(cwd, { recursive: true })]) {
    await lose();
    expect(existsSync(cwd)).toBe(false);
    const resumed = await api.call('POST /v1/sessions/{id}/resume', { id });
    expect(resumed).toMatchObject({ cwd, state: 'live' });
    expect(git(cwd, 'log', '-1', '--format=%s')).toBe('Kept');
    await api.call('POST /v1/sessions/{id}/stop', { id: resumed.id });
  }
});

test('the command line starts, names, pins, archives and resumes a session in a worktree', async () => {
  const cli = async (...args) => JSON.parse((await tenant.cli([...args, '--json'])).stdout);
  const { id, cwd } = await cli('start', '--repo', 'SHOP', '--branch', 'by/hand');
  const short = id.slice(0, 8);
  await Promise.all([cli('session', 'rename', short, 'By', 'hand'), cli('session', 'pin', short)]);
  await api.call('POST /v1/sessions/{id}/stop', { id });
  const resumed = await cli('session', 'resume', short);
  expect(resumed).toMatchObject({ cwd, title: 'By hand', pinned: true, state: 'live' });
  await api.call('POST /v1/sessions/{id}/stop', { id: resumed.id });
  expect(await cli('session', 'archive', resumed.id)).toMatchObject({ archived: true });
});
