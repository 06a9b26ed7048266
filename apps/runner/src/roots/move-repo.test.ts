import { join } from 'node:path';
import { expect, it } from 'vitest';
import { worktreeRig } from '../../test/worktree-rig.ts';
import { worktreesOf } from '../workspaces/worktree-records.ts';
import { findMovedRepo, moveRepo } from './move-repo.ts';

it('keeps a worktree and its submodule working', async () => {
  const { root, home, repoPath, repo, sh, make } = worktreeRig();
  sh(
    repoPath,
    'git -c protocol.file.allow=always submodule add -q ../theirs lib; git commit -qm lib; git push -q origin main',
  );
  const { path: worktree } = await make('side');
  const path = join(root, 'deep/er/shop');
  sh(root, 'mkdir -p deep/er/shop');
  expect(findMovedRepo(home, { path })).toBeUndefined();
  sh(root, 'rmdir deep/er/shop; mv shop deep/er; ln -s deep/er/shop shop');
  expect(findMovedRepo(home, { path })).toBeDefined();
  sh(root, 'rm shop');

  expect((await moveRepo(home, findMovedRepo(home, { path }), path, repo.machine.env)).notes).toEqual([]);
  expect(sh(worktree, 'touch lib/new; git -C lib status --short; git status --short --branch')).toMatch(
    /^\?\? new\n## side/,
  );
  expect(worktreesOf(home, path)).toMatchObject([{ path: worktree, branch: 'side', base: 'main' }]);
});

it('says which worktree a fresh clone cannot take over', async () => {
  const { root, home, repo, sh, make, theirs } = worktreeRig();
  const { path: worktree } = await make('side');
  sh(root, 'rm -rf shop');
  const { notes } = await moveRepo(
    home,
    findMovedRepo(home, { path: theirs, name: ' Shop' }),
    theirs,
    repo.machine.env,
  );
  expect(notes).toEqual([expect.stringContaining(`does not know the worktree ${worktree}`)]);
});
