import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startTenant, type Tenant } from '../support/tenant.ts';

let tenant: Tenant;
let root: string;
let count = 0;

// One registered folder serves every test, and each makes it a new checkout.
beforeAll(async () => {
  tenant = await startTenant();
  root = tenant.repo.path;
});
afterAll(() => tenant?.close());

const git = (...args: string[]) =>
  execFileSync('git', args, { cwd: root, env: tenant.machine.env, stdio: 'pipe' }).toString().trimEnd();

function newCheckout() {
  rmSync(root, { recursive: true });
  mkdirSync(root);
  git('init', '--initial-branch=main');
  git('config', 'user.name', 'Test');
  git('config', 'user.email', 'test@example.com');
  git('commit', '--allow-empty', '--message=Start');
}

function newRemote() {
  const remote = join(tenant.dir, `remote${++count}.git`);
  git('init', '--bare', remote);
  git('remote', 'add', 'origin', remote);
  return remote;
}

async function start() {
  const { id } = await tenant.api.startSession(tenant.repo.id);
  return {
    id,
    diff: async () => (await tenant.api.get(`/v1/sessions/${id}/diff`)).body,
    push: (body?: object) => tenant.api.post(`/v1/sessions/${id}/push`, body),
  };
}

const audited = (id: string, action: string) => tenant.api.list('GET /v1/audit', { query: { targetId: id, action } });

test('pushes the branch and commit that were shown, or nothing', async () => {
  newCheckout();
  const session = await start();
  const remote = newRemote();
  const shown = { head: git('rev-parse', 'HEAD'), branch: 'main', remote: 'origin' };
  const refusal = async (change = {}) => (await session.push({ shown: { ...shown, ...change } })).body.error?.message;
  expect(await refusal({ remote: 'fork' })).toContain('now pushes to origin');
  git('switch', '--create', 'wip');
  expect(await refusal()).toContain('has moved to wip');
  git('switch', 'main');
  git('commit', '--allow-empty', '--message=Unseen');
  expect(await refusal()).toContain('The last commit on main has changed');
  expect(git('--git-dir', remote, 'branch')).toBe('');
  const { head } = await session.diff();
  expect(await refusal({ head })).toBeUndefined();
  expect(git('--git-dir', remote, 'rev-parse', 'main')).toBe(head);
});

test('pushes a new branch with an upstream, and never forces', async () => {
  newCheckout();
  const session = await start();
  expect((await session.push()).body.error.message).toContain('git remote add');
  const remote = newRemote();
  expect((await session.diff()).push).toEqual({ remote: 'origin', ahead: 1, isNew: true });
  const commit = git('rev-parse', 'HEAD');
  expect((await session.push()).body).toEqual({ remote: 'origin', branch: 'main', commit });
  expect(git('rev-parse', '--abbrev-ref', '@{upstream}')).toBe('origin/main');
  expect((await session.diff()).push).toEqual({ remote: 'origin', ahead: 0, isNew: false });

  git('config', 'remote.origin.push', '+refs/heads/*:refs/heads/*');
  git('commit', '--amend', '--message=Rewritten');
  expect((await session.push()).body.error.message).toMatch(/main was not pushed.*non-fast-forward/s);
  git('switch', '--create', 'topic', '--track', 'origin/main');
  git('commit', '--allow-empty', '--message=Topic');
  expect((await session.push()).body.branch).toBe('topic');
  expect(git('--git-dir', remote, 'rev-parse', 'main')).toBe(commit);
  expect(await audited(session.id, 'changes.pushed')).toHaveLength(2);
});

test('a push that needs a password fails without asking for one', async ({ onTestFinished }) => {
  const remote = createServer((_, response) => response.writeHead(401, { 'www-authenticate': 'Basic' }).end());
  await new Promise<void>((resolve) => remote.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void remote.close());
  newCheckout();
  writeFileSync(join(root, '.git/ask'), '#!/bin/sh\necho typed\n', { mode: 0o755 });
  git('config', 'core.askPass', join(root, '.git/ask'));
  git('remote', 'add', 'origin', `http://127.0.0.1:${(remote.address() as AddressInfo).port}/x.git`);
  expect((await (await start()).push()).body.error.message).toContain('terminal prompts disabled');
});
