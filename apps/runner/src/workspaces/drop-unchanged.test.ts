import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { worktreeRig } from '../../test/worktree-rig.ts';
import { dropUnchanged } from './drop-unchanged.ts';

it('keeps a worktree that holds any work, and removes one that does not with its branch, which a resume makes again', async () => {
  const { sh, repo, repoPath, busy, make, resume } = worktreeRig();
  const { path, launch } = await make('daily');
  const drop = (dryRun = false) => dropUnchanged(repo, { branch: 'daily', dryRun }, () => 0);
  for (const [script, cause] of [
    ['touch new', '1 uncommitted change'],
    ['save new', 'commits of its own'],
    ['git switch -q --detach HEAD~', 'commits of its own'],
    ['git branch -f daily HEAD; save loose', 'commits of its own'],
  ]) {
    sh(path, script);
    expect(await drop(), script).toContain(cause);
  }
  sh(path, 'git switch -q daily');
  busy.push(path);
  expect([await drop(true), await drop()]).toEqual([null, 'A session is running in it.']);
  expect(existsSync(path)).toBe(true);

  busy.pop();
  expect([await drop(), await drop()]).toEqual([null, null]);
  expect([existsSync(path), sh(repoPath, 'git branch --list daily')]).toEqual([false, '']);
  await resume('daily');
  expect(sh(path, 'git branch --show-current; git rev-parse HEAD')).toBe(`daily\n${launch.commit}`);
});

it('keeps what the agent made, ignored or not, and not what the setup, a check or its tools left', async () => {
  const { sh, repo, repoPath, root, make } = worktreeRig();
  sh(
    repoPath,
    `save old; printf 'reports\\nbuild\\n.env\\n*.log' > .gitignore; git add .; git commit -qm i; git push -q origin main`,
  );
  const { path } = await make('daily');
  sh(root, 'mkdir elsewhere; touch elsewhere/notes');
  sh(path, 'touch package-lock.json .env check.log; echo more >> README; rm old');
  await sleep(20);
  const since = Date.now();
  await sleep(20);
  const drop = (dryRun = true) => dropUnchanged(repo, { branch: 'daily', dryRun }, () => since);
  expect(await drop()).toBeNull();
  sh(
    path,
    'git checkout -q old; mkdir -p node_modules/a build .cache; touch node_modules/a/a.md build/a.js a.tsbuildinfo',
  );
  sh(path, `echo '*' > .cache/.gitignore; touch .cache/CACHEDIR.TAG`);
  expect(await drop()).toBeNull();

  for (const [script, undo, cause] of [
    ['mkdir reports; touch reports/today.md', 'rm -r reports', 'reports/today.md'],
    [`mv ${root}/elsewhere reports`, 'rm -r reports', 'reports/notes'],
    ['touch build/findings.md', 'rm build/findings.md', 'build/findings.md'],
    ['mkdir out; touch out/deploy.js', 'rm -r out', '1 uncommitted change'],
    ['echo A=1 >> .env', 'rm .env', '.env'],
    ['echo {} > package-lock.json', 'rm package-lock.json', '1 uncommitted change'],
    ['rm old', 'git checkout -q old', '1 uncommitted change'],
    ['echo mine >> old', 'git checkout -q old', '1 uncommitted change'],
  ]) {
    sh(path, script);
    expect(await drop(), script).toContain(cause);
    sh(path, undo);
  }
  expect([await drop(false), existsSync(path)]).toEqual([null, false]);
});
