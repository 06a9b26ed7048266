import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { worktreeRig } from '../../test/worktree-rig.ts';
import { worktreesFolderInState } from './worktree-path.ts';
import { worktreeAround, worktreesOf } from './worktree-records.ts';

it('gives fix/a and fix-a a folder each, and returns to the branch that each was last on', async () => {
  const { sh, make, remove, resume } = worktreeRig();
  const [slash, dash] = [await make('fix/a'), await make('fix-a')];
  sh(slash.path, 'git switch -qc second; save work');
  await remove('second');
  expect(await resume('fix/a')).toMatchObject({ path: slash.path, isNew: true });
  expect(await resume('fix-a')).toMatchObject({ path: dash.path, isNew: false });
  expect([slash, dash].map(({ path }) => sh(path, 'git branch --show-current'))).toEqual(['second', 'fix-a']);

  sh(slash.path, 'git switch -qc third');
  rmSync(slash.path, { recursive: true });
  await resume('fix/a');
  expect(sh(slash.path, 'git branch --show-current')).toBe('third');
});

it('keeps working with worktrees that have no record', async () => {
  const { sh, home, repoPath, list, remove, resume, make } = worktreeRig();
  const folder = worktreesFolderInState(home, repoPath);
  const path = join(folder, 'old-one');
  sh(repoPath, `git worktree add -q -b old/one ${path}; git branch old-one; git branch old/gone`);
  sh(path, 'git switch -qc moved; mkdir sub');
  expect(worktreeAround(home, join(path, 'sub'))).toEqual({ repoPath, branch: 'old/one', path });
  expect(await list()).toMatchObject([{ name: 'old-one', branch: 'moved', base: 'main', unsaved: null }]);
  expect((await resume('old-one')).path).not.toBe(path);
  expect((await resume('old/gone')).path).toBe(join(folder, 'old-gone'));
  await remove('moved');
  expect((await resume('old/one')).path).toBe(path);
  expect(sh(path, 'git branch --show-current')).toBe('moved');

  const made = await make('new/one');
  sh(home, 'for file in runner/workspaces/*; do echo damaged > $file; done');
  expect(await resume('new/one')).toMatchObject({ path: made.path, isNew: false });
});

it('leaves nothing half made when a hook fails, and deletes no branch that it did not make', async () => {
  const { sh, home, repoPath, make, checkOut } = worktreeRig();
  sh(repoPath, 'git branch theirs; git switch -qc wip; save wip');
  const state = () => [sh(repoPath, 'git branch; git worktree list; cat .git/config'), worktreesOf(home, repoPath)];
  const before = state();
  await (await make('fresh', 'wip')).abandon();
  await (await checkOut('theirs')).abandon();
  expect(state()).toEqual(before);

  sh(
    repoPath,
    `cd .git/hooks; printf '#!/bin/sh\ntouch junk; echo no node; exit 1' > post-checkout; chmod +x post-checkout`,
  );
  await expect(make('fresh')).rejects.toThrow(/No worktree was made.*no node/s);
  await expect(checkOut('theirs')).rejects.toThrow('no node');
  expect(state()).toEqual(before);
});

it('does not take back work that was done before the launch failed', async () => {
  const { sh, repoPath, make } = worktreeRig();
  const [edited, committed] = [await make('edited'), await make('committed')];
  sh(edited.path, 'touch draft');
  sh(committed.path, 'save work');
  for (const made of [edited, committed]) await made.abandon();
  expect(existsSync(join(edited.path, 'draft'))).toBe(true);
  expect(sh(repoPath, 'git show committed:work')).toBe('work');
});

it('checks out submodules from the main checkout, asking their remote only for a commit that it lacks', async () => {
  const { sh, root, make } = worktreeRig();
  sh(
    root,
    `git config --global protocol.file.allow always
    for name in deep lib; do git init -q -b main $name; (cd $name; save code); done
    cd lib; git submodule -q add ${root}/deep; git commit -qm deep
    cd ../shop; git submodule -q add ${root}/lib 'my lib'; git submodule -q update --init --recursive; git commit -qm lib
    cd ../lib; save newer; cd ../shop; git switch -qc bump
    git update-index --cacheinfo "160000,$(git -C ../lib rev-parse HEAD),my lib"; git commit -qm bump; git switch -q main
    mv ../lib ../away`,
  );
  const offline = await make('offline');
  expect(offline.notes).toEqual([]);
  const facts = 'git status --porcelain; cd "my lib"; cat deep/code; git remote get-url origin';
  expect(sh(offline.path, facts)).toBe(`code\n${root}/lib`);

  const lacking = await make('lacking', 'bump');
  expect(lacking.notes).toEqual([expect.stringContaining('The submodule my lib was left empty')]);
  expect(sh(lacking.path, 'git status --porcelain; ls -A "my lib"')).toBe('');
  sh(root, 'mv away lib');
  expect(sh((await make('online', 'bump')).path, 'git status --porcelain; cat "my lib/newer"')).toBe('newer');
});

const hasLfs = spawnSync('git', ['lfs', 'version']).status === 0;
if (!hasLfs) console.warn('Worktrees with LFS: skipped, since git-lfs is not installed.');

it.skipIf(!hasLfs)('checks out LFS files, also from a base that was just fetched, and finds them saved', async () => {
  const { sh, root, repoPath, theirs, make, remove } = worktreeRig();
  sh(repoPath, `git lfs install; git remote set-url origin file://${root}/origin.git`);
  sh(theirs, `git remote set-url origin file://${root}/origin.git; git lfs install; git lfs track '*.bin'`);
  sh(theirs, 'git add .; save big.bin; git push -q');
  const { path } = await make('large');
  expect(sh(path, 'cat big.bin; git show HEAD:big.bin')).toMatch(/^big.bin\nversion https/);
  expect((await remove('large')).worktree.unsaved).toBeNull();
});
