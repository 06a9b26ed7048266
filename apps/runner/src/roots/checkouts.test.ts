import { join } from 'node:path';
import { expect, it } from 'vitest';
import { worktreeRig } from '../../test/worktree-rig.ts';
import { addRepo, findRepo } from '../workspaces/repos.ts';
import { addCheckout } from './checkouts.ts';
import { cloneTarget } from './clone-target.ts';
import { findCheckouts } from './find-checkouts.ts';
import { addRoot, listRoots, removeRoot } from './roots.ts';

const url = 'https://git.example/new';

function withRoot(script: string) {
  const rig = worktreeRig();
  rig.sh(rig.root, `mkdir code; ${script}`);
  const code = addRoot(rig.home, join(rig.root, 'code/'));
  return { ...rig, code, add: (path: string, moved?: boolean) => addCheckout(rig.repo.machine, { path, moved }) };
}

it('adds only a checkout whose real path is under a root', async () => {
  const { home, root, code, add } = withRoot(`
    for each in code/a code/org/b code/a/vendor/c code/.hidden code-old/d; do git init -q $each; done
    mkdir code/plain; ln -s ../theirs code/out; ln -s org/b code/in`);
  expect((await findCheckouts(home)).items.map(({ name }) => name)).toEqual(['a', 'b']);
  for (const path of ['out', '../theirs', `${code}/../theirs`, `${root}/code-old/d`, code, '/nowhere', 'a\0'])
    await expect(add(path), path).rejects.toThrow(`There is no such folder under ${code}.`);
  await expect(add('plain')).rejects.toThrow('not a git checkout');
  expect((await add(' in/ ')).path).toBe(`${code}/org/b`);
  expect((await findCheckouts(home)).items.map(({ name }) => name)).toEqual(['a']);
});

it('uses no root that has become a link, and can still remove it', async () => {
  const { home, root, code, sh, add } = withRoot('git init -q other/a');
  sh(root, 'rmdir code; ln -s other code');
  await expect(add('a')).rejects.toThrow('now leads to another folder');
  expect(() => cloneTarget(home, { url })).toThrow('now leads to another folder');
  expect(await findCheckouts(home)).toMatchObject({ items: [], roots: [{ problem: expect.any(String) }] });
  removeRoot(home, `${code}/`);
  expect(listRoots(home)).toEqual([]);
  await expect(add('a')).rejects.toThrow('has no root');
});

it("never adds Farhand's own home, a checkout in it, or one around it", async () => {
  const { root, sh, repo } = withRoot('');
  sh(root, 'for each in code/dots code/dots/state code/dots/state/inner; do git init -q $each; done');
  const home = join(root, 'code/dots/state');
  addRoot(home, join(root, 'code'));
  for (const path of ['dots', 'dots/state', 'dots/state/inner'])
    await expect(addCheckout({ ...repo.machine, home }, { path })).rejects.toThrow("Farhand's own state");
  expect(() => addRoot(home, '/.')).toThrow('the whole machine');
  expect((await findCheckouts(home)).items).toEqual([]);
  expect(() => addRoot(home, join(home, 'inner'))).toThrow("Farhand's own state");
  expect(() => addRoot(home, '/.')).toThrow('the whole machine');
});

it("gives no folder another's settings, by a move or by a clone", async () => {
  const { home, root, code, sh, add, repo } = withRoot('git init -q code/new');
  addRepo(home, { path: `${code}/new`, check: 'make test' }, repo.machine.env);
  sh(root, 'mkdir code/deep; mv code/new code/deep');
  await expect(add('deep/new')).rejects.toThrow('Say whether it has moved');
  await expect(add('deep/new', true)).rejects.toThrow(`farhand repo add ${code}/deep/new --moved`);
  expect(() => cloneTarget(home, { url })).toThrow('is still a repo');
  await add('deep/new', false);
  expect(findRepo(home, `${code}/deep/new`)).toEqual({
    path: `${code}/deep/new`,
    name: 'new-2',
    engine: expect.any(String),
  });
});

it('clones only into a new folder directly under a root', () => {
  const { home, root, code } = withRoot('mkdir code/empty; ln -s nowhere code/dangling');
  expect(cloneTarget(home, { url, folder: ' my shop/ ' }).path).toBe(`${code}/my shop`);
  for (const folder of ['..', '../x', 'a/b', '.git', '-x', '/'])
    expect(() => cloneTarget(home, { url, folder }), folder).toThrow('no slash');
  for (const folder of ['empty', 'dangling'])
    expect(() => cloneTarget(home, { url, folder })).toThrow('exists already');
  expect(() => cloneTarget(home, { url, root })).toThrow('is not a root');
  expect(() => cloneTarget(home, { url: join(root, 'origin.git') })).toThrow('not the URL');
});
