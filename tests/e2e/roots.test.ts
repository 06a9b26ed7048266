import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it, onTestFinished } from 'vitest';
import { addRoot } from '../../apps/runner/src/roots/roots.ts';
import { Api } from '../support/api.ts';
import { expectFailure } from '../support/cli.ts';
import { startGitRemote } from '../support/git-remote.ts';
import { SSHD_REMEDY, startSshd } from '../support/sshd.ts';
import { startTenant } from '../support/tenant.ts';

let tenant;
let remote;
let code;
let id;
beforeEach(async () => {
  tenant = await startTenant();
  remote = await startGitRemote(join(tenant.dir, 'remote'));
  code = join(tenant.machine.env.HOME, 'my code');
  mkdirSync(code);
  id = tenant.machine.runnerId;
});
afterEach(async () => {
  await tenant?.close();
  remote?.close();
});

const git = (cwd, ...args) => execFileSync('git', args, { cwd, env: tenant.machine.env, encoding: 'utf8' }).trim();
const runner = async () => (await tenant.api.list('GET /v1/runners'))[0];
const clone = (body) => tenant.api.call('POST /v1/runners/{id}/clones', { id, body });
const audited = (action) => tenant.api.list('GET /v1/audit', { query: { action } });
const repoNames = async () => (await tenant.api.list('GET /v1/repos')).map(({ name }) => name).sort();
const stateOf = async (cloneId) => (await runner()).clones.find((each) => each.id === cloneId)?.state;

it('adds a checkout under a root, once and with no settings, for its owner alone', async () => {
  git(code, 'init', '-q', 'blog');
  const add = (body, api = tenant.api) => api.post(`/v1/runners/${id}/repos`, body);
  expect((await add({ path: `${code}/blog` })).status).toBe(403);
  await tenant.cli(['root', 'add', '~/my code/']);
  await expect.poll(async () => (await runner()).roots).toEqual([code]);
  expect((await tenant.cli(['root', 'ls'])).stdout).toBe(`${code}\n`);
  const { items } = await tenant.api.call('GET /v1/runners/{id}/checkouts', { id });
  expect(items).toEqual([{ name: 'blog', path: `${code}/blog`, movedFrom: null }]);

  const admin = await tenant.addMember('admin', 'admin');
  await tenant.api.put(`/v1/repos/${tenant.repo.id}/shares/${admin.userId}`, { access: 'drive' });
  const { token } = await tenant.api.call('POST /v1/tokens', { body: { name: 'ro', readOnly: true } });
  for (const api of [admin.api, new Api(tenant.url, token)]) {
    expect((await add({ path: 'blog' }, api)).status).toBe(403);
    expect((await api.get(`/v1/runners/${id}/checkouts`)).status).toBe(403);
    expect((await api.list('GET /v1/runners'))[0]).not.toHaveProperty('roots');
  }

  const request = { id: randomUUID(), path: '~/my code/blog/', check: 'true', ports: '22', mode: 'bypassPermissions' };
  expect((await Promise.all([add(request), add(request)])).map(({ status }) => status)).toEqual([200, 200]);
  const [stored] = JSON.parse((await tenant.cli(['repo', 'ls', '--json'])).stdout).items;
  expect(stored).toEqual({ path: `${code}/blog`, name: 'blog', engine: 'shell' });
  await tenant.cli(['repo', 'rm', 'blog']);
  await expect.poll(repoNames).toEqual(['demo']);
  expect((await add(request)).status).toBe(409);
  expect(await audited('repo.added')).toMatchObject([{ detail: { repo: 'blog', machine: 'machine1' } }]);

  await tenant.cli(['root', 'rm', '.'], { cwd: code });
  expect((await add({ path: 'blog' })).status).toBe(403);
});

it('clones for longer than its request lasts, once, and leaves nothing of one that fails', async () => {
  addRoot(tenant.machine.home, code);
  const request = { id: randomUUID(), url: ` ${remote.url.replace('//', '//s3cret@')}/slow/shop.git/ ` };
  const late = { id: randomUUID(), url: `${remote.url}/slow/shop`, folder: 'late' };
  const answers = await Promise.all([clone(request), clone(request), clone(late)]);
  expect(answers.map(({ state }) => state)).toEqual(['cloning', 'cloning', 'cloning']);
  await expect(clone({ url: request.url })).rejects.toThrow('under way');
  mkdirSync(join(code, 'late'));
  remote.release();
  await expect.poll(() => stateOf(request.id)).toBe('done');
  await expect.poll(() => stateOf(late.id)).toBe('failed');
  expect(await repoNames()).toEqual(['demo', 'shop']);
  expect((await clone(request)).state).toBe('done');
  expect(await audited('repo.clone_started')).toHaveLength(2);
  expect(git(join(code, 'shop'), 'status', '--short', '--branch')).toBe('## main...origin/main');

  await expect(clone({ url: request.url })).rejects.toThrow('exists already');
  await expect(clone({ url: remote.url.replace('//', '//me:s3cret@') })).rejects.toThrow('password');
  git(code, 'config', '--global', `url.${join(tenant.dir, 'remote')}/.insteadOf`, `${remote.url}/local/`);
  const failures = { 'private/shop': /without asking/, missing: /not found/, 'local/shop': /'file' not allowed/ };
  for (const [path, error] of Object.entries(failures)) {
    const request = { id: randomUUID(), url: `${remote.url}/${path}`, folder: 'other' };
    await expect.poll(async () => (await clone(request)).error).toMatch(error);
  }
  expect(readdirSync(code).sort()).toEqual(['late', 'shop']);
  expect([readdirSync(join(code, 'late')), readdirSync(join(code, 'shop/lib'))]).toEqual([[], []]);
  const config = readFileSync(join(code, 'shop/.git/config'), 'utf8');
  const kept = [config, await audited('repo.clone_started'), await runner(), tenant.machine.logs(), tenant.serverLog()];
  expect(JSON.stringify(kept)).not.toContain('s3cret');
});

it('ends git, and keeps nothing, when a clone is stopped or its daemon is killed', async () => {
  addRoot(tenant.machine.home, code);
  const [stopped, cut] = await Promise.all(
    ['a', 'b'].map((folder) => clone({ url: `${remote.url}/slow/shop`, folder })),
  );
  await expect.poll(remote.waiting).toBe(2);
  await tenant.api.call('DELETE /v1/runners/{id}/clones/{cloneId}', { id, cloneId: stopped.id });
  await expect.poll(remote.waiting).toBe(1);
  await tenant.killRunner();
  await expect.poll(remote.waiting).toBe(0);
  await expect.poll(() => readdirSync(code)).toEqual([]);
  await tenant.startRunner();
  await expect
    .poll(async () => (await runner()).clones)
    .toMatchObject([{ id: cut.id, state: 'failed', error: expect.stringContaining('The runner stopped') }]);
});

it.skipIf(SSHD_REMEDY)('clones over ssh, and never asks about a host', async () => {
  const sshd = await startSshd(join(tenant.dir, 'ssh'));
  onTestFinished(sshd.close);
  addRoot(tenant.machine.home, code);
  for (const [knowsHost, state] of [
    [false, 'failed'],
    [true, 'done'],
  ]) {
    git(code, 'config', '--global', 'core.sshCommand', sshd.command({ knowsHost }));
    const started = await clone({ url: `${sshd.url}${tenant.dir}/remote/shop.git` });
    await expect.poll(() => stateOf(started.id)).toBe(state);
  }
  expect(readdirSync(code)).toEqual(['shop']);
});

it('points a moved repo at its new folder, with its id, settings, sessions and worktrees', async () => {
  const { api, repo, machine } = tenant;
  machine.registerRepo({ name: 'demo', path: repo.path, check: 'true' });
  const sessions = [await api.startSession(repo.id), await api.startSession(repo.id, { worktree: 'side' })];
  for (const { cwd } of sessions) writeFileSync(join(cwd, 'new.txt'), 'new\n');
  const restore = (target) =>
    api.call('POST /v1/sessions/{id}/restore', { id: sessions[0].id, body: { id: randomUUID(), ...target } });
  const { undo } = await restore({ scope: 'uncommitted', paths: ['new.txt'] });
  const path = join(code, 'demo');
  renameSync(repo.path, path);
  // The server keeps a row for whatever was once a repo there.
  await machine.addRepo({ name: 'mistake', path });
  await tenant.cli(['repo', 'rm', 'mistake']);

  expect((await tenant.cli(['repo', 'ls'])).stdout).toMatch(/^demo .*\(gone.*--moved/m);
  await expect(api.startSession(repo.id)).rejects.toThrow(/is gone.*--moved.*Add repo/);
  expectFailure(await tenant.cli(['repo', 'add', path]), /demo was at .* `farhand repo add '.*' --moved`/);
  const moved = await tenant.cli(['repo', 'add', path, '--moved']);
  expect(moved.stderr + moved.stdout).toMatch(/^Pointed demo at .*\nIts default engine is shell.\n$/s);
  const again = await tenant.cli(['repo', 'add', path, '--moved', '--json']);
  expect(JSON.parse(again.stdout)).toMatchObject({ name: 'demo', path, check: 'true' });
  await expect.poll(() => api.list('GET /v1/repos')).toMatchObject([{ id: repo.id, path }]);

  await restore({ checkpoint: undo });
  for (const { id } of sessions)
    expect(JSON.stringify(await api.call('GET /v1/sessions/{id}/diff', { id }))).toContain('new.txt');
  expect(await api.list('GET /v1/repos/{id}/worktrees', { id: repo.id })).toMatchObject([{ branch: 'side' }]);
  expect((await api.startSession(repo.id)).cwd).toBe(path);

  mkdirSync(repo.path);
  expect((await machine.addRepo({ name: 'newcomer', path: repo.path })).id).not.toBe(repo.id);
  expect((await machine.listedRepo('demo')).id).toBe(repo.id);
  const filesOf = async ({ id }) => (await api.list('GET /v1/sessions/{id}/files', { id })).map(({ name }) => name);
  expect(await filesOf(sessions[0])).toContain('new.txt');
  expect(await filesOf(await api.startSession((await machine.listedRepo('newcomer')).id))).toEqual([]);
});
