import { expect, it } from 'vitest';
import { worktreeRig } from '../../test/worktree-rig.ts';
import { worktreeObstacle } from './obstacle.ts';

it('says that a folder is no checkout, or has no commits', async () => {
  const { sh, repo, repoPath } = worktreeRig();
  const after = (script) => {
    sh(repoPath, script);
    return worktreeObstacle(repo.machine, repoPath);
  };
  expect(await after('true')).toBeNull();
  expect(await after('rm -rf .git')).toBe(`${repoPath} is not a git checkout`);
  expect(await after('git init -q')).toBe(`${repoPath} has no commits yet`);
  expect(await after('git commit -q --allow-empty -m first')).toBeNull();
});
