import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { describeIf, findProgram } from '../ship/support/programs.ts';
import { addProject } from '../support/project.ts';
import { SSHD_REMEDY, startSshd } from '../support/sshd.ts';
import { startTenant, type Tenant } from '../support/tenant.ts';

let tenant: Tenant;

beforeAll(async () => {
  tenant = await startTenant({ repos: [] });
});
afterAll(() => tenant?.close());

const messageOf = async (answer) => (await answer).body.error?.message;

/** What the console's force push would send, with that `lease` in place of the one that is offered. */
async function forced(work, lease?: string) {
  const { head, branch, push } = await work.diff();
  return { shown: { head, branch, remote: push.remote }, lease: lease ?? push.lease };
}

test('pushes the branch and commit that were shown, or nothing', async () => {
  const { start, remote } = await addProject(tenant);
  const { git, commit, push } = await start();
  const before = git('rev-parse', 'HEAD');
  const shown = { head: commit('a'), branch: 'main', remote: 'origin' };
  const refusal = (change = {}) => messageOf(push({ shown: { ...shown, ...change } }));
  expect(await refusal({ remote: 'fork' })).toContain('now pushes to origin');
  git('switch', '--create', 'wip');
  expect(await refusal()).toContain('has moved to wip');
  git('switch', 'main');
  const head = commit('unseen');
  expect(await refusal()).toContain('The last commit on main has changed');
  expect(remote.git('branch', '--format=%(objectname)')).toBe(before);
  expect(await refusal({ head })).toBeUndefined();
  expect(remote.git('rev-parse', 'main')).toBe(head);
});

test('pushes a new branch to its own name, and audits each push that changed the remote once', async () => {
  const { start, remote } = await addProject(tenant);
  const work = await start();
  const { git } = work;
  const before = git('rev-parse', 'HEAD');
  git('config', 'remote.origin.push', '+refs/heads/*:refs/heads/*');
  git('commit', '--amend', '--message=Rewritten');
  expect(await messageOf(work.push())).toMatch(/main was not pushed.*non-fast-forward/s);

  // As in a shallow clone, which follows one branch.
  git('remote', 'set-branches', 'origin', 'main');
  git('switch', '--create', 'topic', '--no-track', 'origin/main');
  const commit = work.commit('a');
  expect((await work.diff()).push).toEqual({ remote: 'origin', ahead: 1, isNew: true });
  const answers = [...(await Promise.all([work.push(), work.push()])), await work.push()];
  expect(answers.map(({ body }) => body)).toEqual(Array(3).fill({ remote: 'origin', branch: 'topic', commit }));
  expect(git('config', 'branch.topic.merge')).toBe('refs/heads/topic');
  expect((await work.diff()).push).toEqual({ remote: 'origin', ahead: 0, isNew: false });
  expect(remote.git('rev-parse', 'main', 'topic')).toBe(`${before}\n${commit}`);
  expect(await work.audited('changes.pushed')).toHaveLength(1);

  remote.git('branch', '-D', 'topic');
  await work.push();
  expect(await work.audited('changes.pushed')).toHaveLength(2);
  git('remote', 'remove', 'origin');
  expect(await messageOf(work.push())).toContain('git remote add');
});

test('after a rebase, replaces the commits that were shown, and only when asked to', async () => {
  const { start, main, remote } = await addProject(tenant);
  const work = await start('fix/a');
  work.commit('a');
  const old = work.commit('b');
  await work.push();
  main.commit('c');
  work.git('rebase', 'main');
  expect((await work.diff()).push).toMatchObject({ remote: 'origin', ahead: 3, isNew: false, behind: 2, lease: old });
  expect(await messageOf(work.push())).toContain('was not forced');
  expect((await work.push({ lease: old })).status).toBe(400);
  expect(await messageOf(work.push(await forced(work, work.git('rev-parse', `${old}^`))))).toContain(
    'has changed since',
  );

  const request = await forced(work);
  const answers = [await work.push(request), await work.push(request)];
  expect(answers.map(({ body }) => body.commit)).toEqual(Array(2).fill(request.shown.head));
  expect(remote.git('rev-parse', 'fix/a')).toBe(request.shown.head);
  expect((await work.audited('changes.pushed')).map(({ replaced }) => replaced)).toEqual([old, undefined]);
});

test("never forces over a teammate's commit, fetched or not", async () => {
  const { start, main, remote } = await addProject(tenant);
  const work = await start('fix/a');
  const pushed = work.commit('a');
  await work.push();
  work.git('commit', '--amend', '--message=Reworded');
  const request = await forced(work);
  const theirs = main.git('commit-tree', '-p', pushed, '-m', 'Theirs', `${pushed}^{tree}`);
  main.git('push', remote.path, `${theirs}:refs/heads/fix/a`);
  expect(await messageOf(work.push(request))).toMatch(/has changed since the machine last fetched.*stale info/s);

  // The refusal has fetched it.
  expect((await work.diff()).push).toEqual({ remote: 'origin', ahead: 1, isNew: false, behind: 2, theirs });
  expect(await messageOf(work.push(await forced(work, theirs)))).toContain('commits that fix/a never had');
  expect(remote.git('rev-parse', 'fix/a')).toBe(theirs);

  work.git('reset', '--hard', theirs);
  work.git('commit', '--amend', '--allow-empty', '--message=Reworded again');
  remote.git('branch', '-D', 'fix/a');
  expect((await work.push(await forced(work))).status).toBe(409);
  expect((await work.diff()).push).toEqual({ remote: 'origin', ahead: 2, isNew: true });
});

test('a refused push learns of a commit that the machine has, and did not know to be on the remote', async () => {
  const { start, main, remote } = await addProject(tenant);
  const work = await start('fix/a');
  const pushed = work.commit('a');
  await work.push();
  const theirs = main.git('commit-tree', '-p', pushed, '-m', 'Theirs', `${pushed}^{tree}`);
  main.git('push', remote.path, `${theirs}:refs/heads/fix/a`);
  work.commit('b');
  expect(await messageOf(work.push())).toContain('non-fast-forward');
  expect((await work.diff()).push).toEqual({
    remote: 'origin',
    ahead: 1,
    isNew: false,
    behind: 1,
    theirs: expect.any(String),
  });
});

test("counts the local base's commits that would go along, and names a rebase that is under way", async () => {
  const { start, main } = await addProject(tenant);
  main.commit('one');
  main.commit('two');
  const work = await start('fix/a');
  work.commit('a');
  main.commit('a', 'theirs\n');
  expect((await work.diff()).push).toMatchObject({ ahead: 3, fromBase: { commits: 2, unpushed: 2 } });
  await work.push();
  expect((await work.diff()).push.fromBase).toEqual({ commits: 2, unpushed: 0 });
  main.git('push');
  expect((await work.diff()).push.fromBase).toBeUndefined();
  expect(() => work.git('rebase', 'main')).toThrow();
  expect(await messageOf(work.push())).toContain('git rebase --continue');
});

test("never forces the default branch, the base, or a branch that is not the workspace's own", async () => {
  const { start, main, remote } = await addProject(tenant);
  for (const branch of ['stable', 'release', 'other']) main.git('branch', branch);
  main.git('push', '--all');
  main.git('remote', 'set-head', 'origin', 'stable');
  const before = remote.git('for-each-ref');
  const work = await start('fix/a', { base: 'release' });
  for (const [branch, words] of [
    ['stable', 'a base branch such as stable'],
    ['release', 'a base branch such as release'],
    ['other', "this workspace's own branch, fix/a"],
  ]) {
    work.git('switch', branch);
    // With one message, amends within the same second would all give the same commit.
    work.git('commit', '--amend', `--message=Rewritten on ${branch}`);
    expect((await work.diff()).push).toEqual({
      remote: 'origin',
      ahead: 1,
      isNew: false,
      behind: 1,
      theirs: expect.any(String),
    });
    expect(await messageOf(work.push(await forced(work, remote.git('rev-parse', branch))))).toContain(words);
  }
  expect(remote.git('for-each-ref')).toBe(before);
});

test('keeps the link that the remote printed at the first push', async () => {
  const { start, print } = await addProject(tenant);
  const work = await start('fix/a');
  const link = 'https://forge.example/acme/shop/pull/new/fix/a';
  print("Create a pull request for 'fix/a' on GitHub by visiting:", link.replace('//', '//me:hunter2@'));
  work.commit('a');
  expect((await work.push()).body.link).toBe(link);
  print('Thanks');
  work.commit('b');
  expect((await work.push()).body.link).toBe(link);
  expect((await work.diff()).push.link).toBe(link);
});

test("fails without asking for a password, and tells nobody the login in a remote's address", async () => {
  const server = createServer(({ url }, response) => {
    if (url.startsWith('/echo')) response.writeHead(403, { 'content-type': 'text/plain' }).end('hunter2 has expired');
    else response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { start, appearAt } = await addProject(tenant);
  const work = await start();
  work.write('.git/ask', '#!/bin/sh\necho typed\n', 0o755);
  work.git('config', 'core.askPass', join(work.path, '.git/ask'));
  const said = [];
  const { port } = server.address() as AddressInfo;
  for (const login of ['', 'hunter2@', 'me:hunter2@']) {
    work.git('remote', 'set-url', 'origin', `http://${login}127.0.0.1:${port}/x.git`);
    said.push(await messageOf(work.push()), (await tenant.api.get(`/v1/sessions/${work.id}/base`)).body);
  }
  expect(said[0]).toMatch(/wants a password.*terminal prompts disabled/s);
  expect(said[2]).toContain('[masked]@127.0.0.1');
  work.git('remote', 'set-url', 'origin', `http://me:hunter2@127.0.0.1:${port}/echo.git`);
  expect(await messageOf(work.push())).toContain('remote: [masked] has expired');
  appearAt('https://me:hunter2@forge.example/x.git');
  said.push((await work.push()).body, await work.diff(), await work.audited('changes.pushed'));
  expect(JSON.stringify(said) + tenant.machine.logs()).not.toContain('hunter2');
});

describeIf(!SSHD_REMEDY, 'over SSH', String(SSHD_REMEDY), () => {
  test('pushes with a key, and says at once why an unknown host or a locked key cannot', async () => {
    const { start, remote } = await addProject(tenant);
    const work = await start('fix/a');
    const sshd = await startSshd(join(tenant.dir, 'ssh'));
    onTestFinished(() => sshd.close());
    const commit = work.commit('a');
    work.git('remote', 'set-url', 'origin', `${sshd.url}${remote.path}`);
    const pushWith = (settings) => {
      work.git('config', 'core.sshCommand', sshd.command(settings));
      return work.push();
    };
    expect(await messageOf(pushWith({ knowsHost: false }))).toMatch(/^fix\/a was not pushed.*SSH host key/);
    expect(await messageOf(pushWith({ lockedKey: true }))).toMatch(/^fix\/a was not pushed.*passphrase.*ssh-add/);
    expect((await pushWith({})).body).toEqual({ remote: 'origin', branch: 'fix/a', commit });
    expect(remote.git('rev-parse', 'fix/a')).toBe(commit);
  });
});

describeIf(findProgram('git-lfs'), 'with Git LFS', 'Run `apt-get install git-lfs`.', () => {
  test("sends a file's content too, through the pre-push hook", async () => {
    const { start, remote } = await addProject(tenant);
    const work = await start('fix/a');
    work.git('remote', 'set-url', 'origin', `file://${remote.path}`);
    work.git('lfs', 'install', '--local');
    work.commit('.gitattributes', '*.bin filter=lfs diff=lfs merge=lfs -text\n');
    work.commit('big.bin');
    expect((await work.push()).status).toBe(200);
    const [id] = /(?<=sha256:)\w+/.exec(remote.git('show', 'fix/a:big.bin'));
    expect(readdirSync(join(remote.path, 'lfs/objects', id.slice(0, 2), id.slice(2, 4)))).toEqual([id]);
  });
});
