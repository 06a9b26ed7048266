import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { worktreeRig } from '../../test/worktree-rig.ts';

it('names ignored files that the main checkout lacks or has otherwise, and whatever else git status hides', async () => {
  const { sh, repoPath, make, list, remove } = worktreeRig();
  sh(repoPath, `printf '.env*\nnode_modules\n' > .gitignore; git add .; save conf; echo a > .env; echo b > .env.link`);
  const { path } = await make('side');
  for (const [script, unsaved] of [
    [`cp ${repoPath}/.env .; ln -s ${repoPath}/.env.link .; mkdir node_modules; touch node_modules/x`, null],
    [`mkdir .cache; echo '*' > .cache/.gitignore; touch .cache/x`, null],
    ['echo z > .env; mkdir api; touch api/.env', '2 ignored files of its own (.env, api/.env)'],
    ['rm -r .env api; git update-index --assume-unchanged conf', null],
    ['echo mine > conf', '1 uncommitted change'],
    ['echo conf > conf; git worktree add -q node_modules/inner', '1 worktree inside it (node_modules/inner)'],
    [
      'git worktree remove node_modules/inner; git -C "$(git rev-parse --git-common-dir)/.." commit -qm x --allow-empty',
      null,
    ],
    ['git merge -q --no-ff --no-commit main', 'an unfinished merge'],
    ['git merge --abort; save work; ! git rebase --exec false HEAD~', 'an unfinished rebase'],
  ]) {
    sh(path, script);
    expect(await list(), script).toMatchObject([{ branch: 'side', unsaved }]);
    if (unsaved) await expect(remove('side')).rejects.toThrow(unsaved);
  }
});

it('removes a worktree with a clean submodule, and keeps one that has the only copy of a commit', async () => {
  const { sh, root, repoPath, make, list, remove } = worktreeRig();
  sh(root, 'git init -q -b main lib; cd lib; save .gitignore .env; echo .env > .gitignore; git commit -qam ignore');
  sh(
    repoPath,
    `git -c protocol.file.allow=always submodule -q add ${root}/lib; (cd lib; save local); git commit -qam lib`,
  );
  const clean = await make('clean');
  expect(sh(clean.path, 'cat lib/local')).toBe('local');
  await remove('clean');
  expect(existsSync(clean.path)).toBe(false);

  const { path } = await make('side');
  const onlyCopy = '1 submodule commit that is nowhere else';
  for (const [script, unsaved] of [
    ['touch lib/draft lib/.env', '1 uncommitted change and 1 ignored file of its own (lib/.env)'],
    ['rm lib/draft lib/.env; (cd lib; save work); git commit -qam bump', onlyCopy],
    ['git -C lib checkout -q HEAD~; git commit -qam back', onlyCopy],
    ['git submodule -q deinit lib', onlyCopy],
  ]) {
    sh(path, script);
    expect(await list(), script).toMatchObject([{ unsaved }]);
    await expect(remove('side')).rejects.toThrow(unsaved);
  }
  await remove('side', { discard: 'side' });
  expect(existsSync(path)).toBe(false);
});

it('answers a repeated removal as before, even once the worktree is back', async () => {
  const { make, remove, resume } = worktreeRig();
  const { path } = await make('fix/it');
  const id = randomUUID();
  const answer = await remove('fix-it', { id });
  expect(await remove('fix/it')).toEqual(answer);
  await resume('fix/it');
  expect(await remove('fix-it', { id })).toEqual(answer);
  expect(existsSync(path)).toBe(true);
});
