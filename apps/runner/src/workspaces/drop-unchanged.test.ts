import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { worktreeRig } from '../../test/worktree-rig.ts';
import { dropUnchanged } from './drop-unchanged.ts';

it('keeps a worktree that holds any work, and removes one that does not with its branch, which a resume makes again', async () => {
  const { sh, repo, repoPath, busy, make, resume } = worktreeRig();
  const { path, launch } = await make('daily');
  const drop = (dryRun = false) => dropUnchanged(repo, { branch: 'daily', commit: launch.commit, dryRun });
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
