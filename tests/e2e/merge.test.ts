import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { addCheckout, commitFile } from '../support/checkout.ts';
import { startTenant } from '../support/tenant.ts';

let tenant;
beforeAll(async () => {
  tenant = await startTenant();
});
afterAll(() => tenant?.close());

/** A worktree with a commit of its own, whose base has gained another. */
async function parted(script?: string) {
  const repo = await addCheckout(tenant, script);
  const session = await repo.start({ worktree: true });
  session.sh(commitFile('mine'));
  repo.sh(commitFile('theirs'));
  return { repo, session };
}

const STATE =
  'git for-each-ref; git status --short --ignored; git diff; git diff --cached; git stash list; ls "$(git rev-parse --git-dir)" | grep MERGE || true';
const hook = (name: string, body: string) =>
  `printf '#!/bin/sh\n${body}\n' > .git/hooks/${name}; chmod +x .git/hooks/${name}`;

test('an update brings in the local base and the remote one, keeps uncommitted work, and is done once', async () => {
  const { repo, session } = await parted();
  repo.sh('git clone -q . ../remote; git remote add origin "$PWD/../remote"; git fetch -q');
  repo.sh(`cd ../remote; git config user.name T; git config user.email t@x; ${commitFile('pushed')}`);
  repo.sh(commitFile('local'));
  session.sh('echo draft > a');
  const standing = await session.get('/base');
  expect(standing).toMatchObject({
    base: 'main',
    ahead: 1,
    behind: 3,
    conflicts: [],
    uncommitted: 1,
    notFetched: null,
  });

  const request = { id: randomUUID(), shown: standing };
  const { body } = await session.post('update', request);
  expect(body).toMatchObject({ commits: 3, commit: session.sh('git rev-parse HEAD') });
  expect(session.sh('cat a pushed local')).toBe('draft\npushed\nlocal');
  expect(await session.paths()).toEqual(['a', 'mine']);
  repo.sh(commitFile('later'));
  expect((await session.post('update', request)).body).toEqual(body);
  expect(await session.audited('changes.updated')).toHaveLength(1);
  expect((await session.post('update', { shown: standing })).body.error.message).toContain('since it was shown');

  repo.sh('git remote set-url origin ../nowhere');
  expect((await session.post('update')).body).toMatchObject({
    commits: 1,
    notFetched: expect.stringContaining('nowhere'),
  });
});

test('a conflict changes nothing, and names its files', async () => {
  const { repo, session } = await parted();
  const odd = "'$(x) é'";
  for (const [side, sh] of Object.entries({ mine: session.sh, theirs: repo.sh }))
    sh(`echo ${side} | tee a ${odd}; git add .; git commit -qm x`);
  const before = [repo.sh(STATE), session.sh(STATE)];
  expect((await session.get('/base')).conflicts).toEqual(['$(x) é', 'a']);
  for (const action of ['update', 'merge'])
    expect(await session.post(action)).toMatchObject({
      status: 409,
      body: { error: { message: expect.stringContaining('$(x) é, a') } },
    });
  expect([repo.sh(STATE), session.sh(STATE)]).toEqual(before);
});

test('a merge lands beside the work in the main checkout, through its hooks, and is done once', async () => {
  const { repo, session } = await parted('echo 1 | tee a b');
  repo.sh(`echo staged > a; git add a; echo draft > b; touch new; ${hook('commit-msg', 'echo Checked >> "$1"')}`);
  session.sh('touch left');
  const request = { id: randomUUID(), message: '--land $(it)' };
  const { body } = await session.post('merge', request);
  expect(body).toMatchObject({ base: 'main', commits: 1, commit: repo.sh('git rev-parse main') });
  expect(repo.sh('git log -1 --format=%B; cat mine; git status --short')).toBe(
    '--land $(it)\nChecked\n\nmine\nM  a\n M b\n?? new',
  );
  expect(await session.paths()).toEqual(['left']);
  expect((await session.post('merge')).body.error.message).toContain('Commit the changes first');
  session.sh(commitFile('later'));
  expect((await session.post('merge', request)).body).toEqual(body);
  expect(await session.audited('changes.merged')).toHaveLength(1);
});

test("counts the files that a merge would change outside a repo that is a checkout's subfolder", async () => {
  const checkout = await addCheckout(tenant, 'mkdir app; echo 1 | tee app/a top');
  const repo = await tenant.addRepo({ name: 'subfolder', path: `${checkout.path}/app` });
  const session = await checkout.start({ repoId: repo.id, worktree: true });
  session.sh(`${commitFile('a', '2')}; ${commitFile('../top', '2')}`);
  checkout.sh(commitFile('theirs'));
  expect(await session.paths()).toEqual(['a']);
  expect(await session.get('/base')).toMatchObject({ ahead: 2, outside: 1 });
});

test('a merge that is refused leaves the main checkout as it was', async () => {
  const { repo, session } = await parted();
  session.sh(commitFile('a', 'edited'));
  repo.sh('git config merge.autoStash true');
  for (const [obstacle, words, remedy] of [
    ['echo draft > a', 'would be overwritten', 'git checkout a'],
    ['echo draft > mine', 'would be overwritten', 'rm mine'],
    ['echo secret > mine; echo mine > .git/info/exclude', 'would be overwritten', 'rm mine'],
    [hook('pre-merge-commit', 'echo Not today; exit 1'), 'Not today', 'rm .git/hooks/pre-merge-commit'],
    ['git rev-parse HEAD > .git/MERGE_HEAD', 'A merge is under way', 'rm .git/MERGE_HEAD'],
    ['! git rebase -q --exec false HEAD~', 'refusing to fetch into branch', 'git rebase --abort'],
  ]) {
    repo.sh(obstacle);
    const state = () => repo.sh(`${STATE}; cat mine 2>&1 || true`);
    const before = state();
    expect((await session.post('merge')).body.error?.message, obstacle).toContain(words);
    expect(state()).toBe(before);
    repo.sh(remedy);
  }
  expect((await session.post('merge')).status).toBe(200);
});

test('worktrees land at once on a base that is not checked out, one from a detached HEAD', async () => {
  const { repo, session } = await parted();
  const other = await repo.start({ worktree: true });
  other.sh(`git switch -q --detach; ${commitFile('other')}`);
  repo.sh('git switch -qc wip; echo draft > a');
  const answers = await Promise.all([session.post('merge'), other.post('merge')]);
  expect(answers.map(({ status }) => status)).toEqual([200, 200]);
  expect(repo.sh('git ls-tree --name-only main')).toBe('a\nmine\nother\ntheirs');
  expect(repo.sh('ls; git status --short --branch')).toBe('a\ntheirs\n## wip\n M a');
  expect((await other.post('update')).status).toBe(200);
  expect(other.sh('git rev-parse HEAD')).toBe(repo.sh('git rev-parse main'));
});

test('submodules follow an update and a merge, unless they have work of their own', async () => {
  const bump = (file: string) =>
    `(cd lib; touch ${file}; git add .; git -c user.name=T -c user.email=t@x commit -qm ${file}); git add lib; git commit -qm ${file}`;
  const origin = await addCheckout(tenant);
  const { repo, session } = await parted(`git -c protocol.file.allow=always submodule -q add ${origin.path} lib`);
  repo.sh(bump('first'));
  expect((await session.post('update')).status).toBe(200);
  expect(await session.paths()).toEqual(['mine']);
  session.sh(bump('second'));
  expect((await session.post('merge')).status).toBe(200);
  expect(repo.sh('ls lib; git status --short')).toBe('a\nfirst\nsecond');
  repo.sh(bump('third'));
  session.sh('echo mine > lib/third');
  const request = { id: randomUUID() };
  for (const _ of ['first', 'repeated'])
    expect((await session.post('update', request)).body.submodulesBehind).toEqual(['lib']);
  expect(session.sh('cat lib/third')).toBe('mine');
  const uncommitted = async () => (await session.get('/diff?scope=uncommitted')).files;
  expect(await uncommitted()).toMatchObject([{ path: 'lib', submoduleBehind: true }]);
  session.sh(`rm lib/third; git -C lib checkout -q $(git rev-parse HEAD:lib); ${bump('fourth')}; git reset -q HEAD~`);
  expect((await uncommitted()).map(({ path, submoduleBehind }) => [path, submoduleBehind])).toEqual([
    ['lib', undefined],
  ]);
});

test('a base that is gone is not replaced in silence', async () => {
  const repo = await addCheckout(tenant);
  repo.sh(`git switch -qc rel; ${commitFile('r')}; git switch -q main`);
  const session = await repo.start({ worktree: true, base: 'rel' });
  session.sh(commitFile('s'));
  repo.sh('git branch -m rel release');
  expect(await session.paths()).toEqual(['r', 's']);
  expect((await session.post('merge')).body.error.message).toContain('rel, no longer exists');
  const shown = await session.get('/base');
  expect(shown).toMatchObject({ base: 'main', goneBase: 'rel' });
  expect((await session.post('merge', { shown })).body.commits).toBe(2);
});
