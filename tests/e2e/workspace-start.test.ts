import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { worktreesFolderInState } from '../../apps/runner/src/workspaces/worktree-path.ts';
import { DETACH, openWindow } from '../laptop/support/pty.ts';
import { defaultHomeEnv, expectFailure, scratchFolder } from '../support/cli.ts';
import { startTenant } from '../support/tenant.ts';

const user = scratchFolder();
let tenant;
let api;
let repo;

beforeAll(async () => {
  const setup = 'echo "$PWD" >> "$FARHAND_REPO_PATH/.git/setups"';
  tenant = await startTenant({ runnerEnv: defaultHomeEnv(user), repos: [{ name: 'shop', setup }] });
  ({ api, repo } = tenant);
  sh(repo.path, 'git config user.name T; git config user.email t@example.com');
  sh(repo.path, 'git switch -qc my-wip; touch wip; git add .; git commit -qm WIP');
});
afterEach(() => api.stopSessions());
afterAll(async () => {
  await tenant?.close();
  rmSync(user, { recursive: true, force: true });
});

const sh = (cwd, script) =>
  execFileSync('sh', ['-ec', script], { cwd, env: tenant.machine.env, encoding: 'utf8' }).trim();
const start = (body) => api.call('POST /v1/sessions', { body });
const stop = ({ id }) => api.call('POST /v1/sessions/{id}/stop', { id });
const cli = async (args, cwd) => JSON.parse((await tenant.cli([...args, '--json'], { cwd })).stdout);

test('a hotfix starts from the default branch, outside the state, though the remote never answers', async () => {
  sh(repo.path, 'git remote add origin .; git config remote.origin.uploadpack "sleep 600 #"');
  onTestFinished(() => sh(repo.path, 'git remote remove origin'));
  const { stdout, stderr } = await tenant.cli(['start', '--repo', 'shop', '--branch', 'hotfix/typo']);
  expect(stderr).toContain('main could not be fetched from origin');
  expect(stdout).toContain('Its base is main.');
  const [{ cwd, base }] = await api.list('GET /v1/sessions', { query: { state: 'live' } });
  expect([base, sh(cwd, 'ls')]).toEqual(['main', 'README.md']);
  expect(cwd.slice(user.length)).toMatch(/^\/farhand-worktrees\/shop-\w{8}\/hotfix-typo$/);
});

test('a base or an existing branch can be chosen, and a failed launch keeps that branch', async () => {
  const stacked = await cli(['start', '--repo', 'shop', '-w', '--base', ' My-WIP/ ']);
  expect([stacked.base, existsSync(join(stacked.cwd, 'wip'))]).toEqual(['my-wip', true]);
  await stop(stacked);
  expect(await api.call('POST /v1/sessions/{id}/resume', { id: stacked.id })).toMatchObject({ base: 'my-wip' });

  sh(repo.path, 'git branch older main');
  await tenant.cli(['engine', 'add', 'broken', '--', 'false']);
  const failing = async () =>
    (await api.post('/v1/sessions', { repoId: repo.id, engine: 'broken', checkout: 'older' })).body;
  await expect.poll(failing).toMatchObject({ error: { code: 'launch_failed' } });
  const first = await start({ repoId: repo.id, checkout: 'older' });
  expect(first).toMatchObject({ branch: 'older', base: 'main', worktree: true });
  expect(await cli(['start', '--repo', 'shop', '--checkout', 'older'])).toMatchObject({
    workspaceId: first.workspaceId,
  });
  expect(await api.call('GET /v1/repos/{id}/branches', { id: repo.id })).toMatchObject({
    default: 'main',
    current: 'my-wip',
    items: expect.arrayContaining([{ name: 'older', local: true, worktree: 'older' }]),
  });
});

test('a request that names no place, or two, says so and starts nothing', async () => {
  const { id: beside } = await start({ repoId: repo.id });
  const before = (await api.list('GET /v1/sessions')).length;
  for (const [body, status, words] of [
    [{ repoId: undefined }, 400, 'give `repoId`, or `beside`'],
    [{ base: 'main' }, 400, 'Give `worktree` too'],
    [{ worktree: true, base: 'nope' }, 400, 'There is no branch nope'],
    [{ worktree: true, base: '--upload-pack=x' }, 400, 'not a valid branch name'],
    [{ checkout: 'my-wip' }, 409, "checked out in the repo's own folder"],
    [{ checkout: 'main', worktree: 'other' }, 400, 'Leave out one of the two'],
    [{ beside, worktree: true }, 400, 'Leave out one of the two'],
    [{ beside, base: 'main' }, 400, 'With `beside`, leave it out'],
    [{ beside, repoId: randomUUID() }, 400, 'in another repo'],
    [{ beside: randomUUID() }, 404, 'no session with that id'],
    [{ inWorktree: repo.path }, 404, 'has no worktree called'],
  ]) {
    const answer = await api.post('/v1/sessions', { repoId: repo.id, ...body });
    expect([answer.status, answer.body.error?.message]).toEqual([status, expect.stringContaining(words)]);
  }
  expect(await api.list('GET /v1/sessions')).toHaveLength(before);
});

test('sessions beside another share its folder, with no second setup and no new primary', async () => {
  const first = await start({ repoId: repo.id, worktree: 'shared' });
  const same = { cwd: first.cwd, workspaceId: first.workspaceId, base: 'main', primary: false, state: 'live' };
  expect(await start({ beside: first.id })).toMatchObject(same);
  await expect
    .poll(async () => (await api.list('GET /v1/sessions')).filter(({ branch }) => branch === 'shared'))
    .toHaveLength(2);
  expect(await cli(['start', '--beside', 'shared'])).toMatchObject(same);
  sh(first.cwd, 'git switch -qc onward');
  await stop(first);
  expect(await cli(['start', '--beside', first.id.slice(0, 8)])).toMatchObject({ ...same, branch: 'onward' });
  const setups = readFileSync(join(repo.path, '.git/setups'), 'utf8').split('\n');
  expect(setups.filter((folder) => folder === first.cwd)).toHaveLength(1);

  const own = await start({ repoId: repo.id });
  await stop(own);
  expect(await start({ beside: own.id })).toMatchObject({
    cwd: repo.path,
    workspaceId: own.workspaceId,
    primary: false,
  });
  expect(await api.list('GET /v1/sessions', { query: { workspaceId: first.workspaceId } })).toHaveLength(4);

  const guest = await tenant.addMember('guest');
  await api.call('PUT /v1/sessions/{id}/shares/{userId}', {
    id: first.id,
    userId: guest.userId,
    body: { access: 'drive' },
  });
  expect((await guest.api.post('/v1/sessions', { beside: first.id })).status).toBe(403);
});

test('start, run and attach inside a worktree mean that worktree, even with its sessions deleted', async () => {
  const elsewhere = await start({ repoId: repo.id });
  const { id, cwd, workspaceId } = await start({ repoId: repo.id, worktree: 'by/hand' });
  await api.call('DELETE /v1/sessions/{id}', { id });
  const folder = join(cwd, 'src');
  mkdirSync(folder);

  const window = openWindow('farhand attach; farhand run; farhand attach', { cwd: folder, env: tenant.machine.env });
  await window.shows(/No session is running in this worktree.*detaches/s);
  const live = () => api.list('GET /v1/sessions', { query: { state: 'live' } });
  await expect.poll(live).toMatchObject([{ cwd: folder, workspaceId, state: 'live' }, { id: elsewhere.id }]);
  window.type(DETACH);
  await window.shows(/Detached/);
  await expect
    .poll(() => {
      window.type('echo "in $(basename $PWD)"\r');
      return window.text();
    })
    .toMatch(/^in src$/m);

  expect(await cli(['start'], folder)).toMatchObject({ cwd, workspaceId, base: 'main' });
  expect(await cli(['start', '--repo', 'shop'], folder)).toMatchObject({ cwd: repo.path });
});

test('a worktree that an earlier release made can be started in, joined and reviewed', async () => {
  const cwd = join(worktreesFolderInState(tenant.machine.home, repo.path), 'from-before');
  sh(repo.path, `git worktree add -q -b from/before "${cwd}" main; touch "${cwd}/draft"`);
  const { id, workspaceId } = await cli(['start'], cwd);
  expect(workspaceId).toBe(`${repo.id}/from/before`);
  expect(await start({ beside: id })).toMatchObject({ cwd, workspaceId });
  expect((await api.call('GET /v1/sessions/{id}/diff', { id })).files).toMatchObject([{ path: 'draft' }]);
});

test('tidying up lists first, and each removal is audited once however often it is asked for', async () => {
  const other = await tenant.addRepo({ name: 'tidy' });
  const id = other.id;
  const [, , open] = await Promise.all(['done', 'gone', 'open'].map((worktree) => start({ repoId: id, worktree })));
  sh(open.cwd, 'touch work; git add .; git -c user.name=T -c user.email=t@example.com commit -qm work');
  await api.stopSessions();
  const body = { id: randomUUID(), worktrees: [{ name: 'gone', branch: 'gone' }] };
  const tidied = await api.call('POST /v1/repos/{id}/worktrees/tidy', { id, body });
  expect(tidied.removed).toMatchObject([{ name: 'gone' }]);
  expect(await api.call('POST /v1/repos/{id}/worktrees/tidy', { id, body })).toEqual(tidied);
  await api.call('POST /v1/repos/{id}/worktrees/remove', { id, body: { name: 'gone' } });

  const unasked = await tenant.cli(['worktree', 'tidy', '--repo', 'tidy']);
  expect(unasked).toMatchObject({ code: 1, stderr: expect.stringMatching(/^Would remove done.*Add --yes/s) });
  const { stdout } = await tenant.cli(['worktree', 'tidy', '--repo', 'tidy', '--yes']);
  expect(stdout).toMatch(/^Removed done.*\nKeeping open. It is not merged into main./);
  const entries = (await api.listAt('/v1/audit')).filter(({ action }) => action === 'worktree.removed');
  expect(entries.map(({ detail }) => detail.worktree)).toEqual(['done', 'gone']);
  expectFailure(await tenant.cli(['start', '--repo', 'tidy', '--base', 'main']), /Add --worktree/);
});

test('a bare `farhand diff` means the session of the folder that it is run in', async () => {
  const [one, other] = [
    await start({ repoId: repo.id, worktree: 'bare' }),
    await start({ repoId: repo.id, worktree: 'bare-2' }),
  ];
  sh(one.cwd, 'mkdir deep; echo 1 > deep/mine');
  sh(other.cwd, 'echo 2 > theirs');
  const statIn = async (cwd) => (await tenant.machine.cli(['diff', '--stat'], { cwd })).stdout;
  expect(await statIn(join(one.cwd, 'deep'))).toContain('deep/mine');
  expect(await statIn(other.cwd)).toContain('theirs');
});
