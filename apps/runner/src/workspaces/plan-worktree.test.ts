import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { worktreeRig } from '../../test/worktree-rig.ts';
import { listBranches } from './branches.ts';

const filesIn = ({ path }) => readdirSync(path).filter((name) => name !== '.git');

it('starts from the fetched default branch, whatever the main checkout is in the middle of', async () => {
  const { sh, repoPath, theirs, make } = worktreeRig();
  sh(theirs, 'save news; git push -q');
  sh(repoPath, 'git switch -qc other; save wip other; git switch -qc my-wip main; save wip');
  const states = [
    'true',
    '! git merge other',
    'git merge --abort; ! git rebase other',
    'git rebase --abort; git switch -d',
  ];
  for (const [number, state] of states.entries()) {
    sh(repoPath, state);
    const before = sh(repoPath, 'git status; git rev-parse main');
    const made = await make(`hotfix/${number}`);
    expect([filesIn(made), made.launch.base, made.notes]).toEqual([['README', 'news'], 'main', []]);
    expect(sh(repoPath, 'git status; git rev-parse main')).toBe(before);
  }
});

it('takes a base as people type it, and says which side it took when the two have parted', async () => {
  const { sh, repoPath, theirs, make } = worktreeRig();
  sh(repoPath, 'save unpushed');
  sh(theirs, 'git switch -qc release; save fix; git push -q origin release; git switch -q main');
  for (const [number, [typed, base, files]] of [
    ['Main', 'main', ['README', 'unpushed']],
    ['origin/main', 'main', ['README']],
    ['release', 'release', ['README', 'fix']],
    ['remotes/origin/release', 'release', ['README', 'fix']],
  ].entries()) {
    const made = await make(`try/${number}`, typed);
    expect([made.launch.base, filesIn(made)], typed).toEqual([base, files]);
  }
  await expect(make('never', 'nope')).rejects.toThrow(`There is no branch nope in ${repoPath} or on origin.`);
  sh(theirs, 'save news; git push -q');
  const parted = await make('parted');
  expect([filesIn(parted), parted.notes]).toEqual([['README', 'news'], [expect.stringContaining('from origin/main')]]);
});

it('starts from what is checked out only where there is no default branch', async () => {
  const { sh, repoPath, make } = worktreeRig();
  sh(repoPath, 'git remote remove origin; git branch -m work');
  expect(await make('one')).toMatchObject({
    launch: { base: 'work' },
    notes: [expect.stringMatching(/No default.* work,/)],
  });
  sh(repoPath, 'git switch -qd; save loose');
  const made = await make('two');
  expect([made.launch.base, filesIn(made)]).toEqual([undefined, ['README', 'loose']]);
});

it.each(['production', 'develop'])('asks the remote for its default branch, %s, and records it', async (name) => {
  const { sh, repo, repoPath, theirs, make } = worktreeRig();
  sh(theirs, `git switch -qc ${name}; save news; git push -q origin ${name}`);
  sh(theirs, `git -C ../origin.git symbolic-ref HEAD refs/heads/${name}`);
  sh(repoPath, 'git remote set-head origin --delete; git switch -qc my-wip; save wip');
  const made = await make('one');
  expect([made.launch.base, filesIn(made), made.notes]).toEqual([name, ['README', 'news'], []]);
  sh(repoPath, 'mv ../origin.git ../away.git');
  expect((await listBranches(repo.machine, repoPath)).default).toBe(name);
});

it('refuses a new branch that the remote has, whether or not it was fetched or can be asked', async () => {
  const { sh, repoPath, theirs, make } = worktreeRig();
  sh(theirs, 'git push -q origin HEAD:refs/heads/taken');
  await expect(make('taken')).rejects.toThrow(/taken already exists on origin.*as an existing branch/);
  sh(repoPath, 'git fetch -q; mv ../origin.git ../away.git');
  await expect(make('taken')).rejects.toThrow('already exists on origin');
});

it('works on an existing branch, joins the worktree that has it, and names any other folder that has', async () => {
  const { sh, repo, repoPath, theirs, checkOut } = worktreeRig();
  sh(theirs, 'git switch -qc review/me; save work; git push -q origin review/me');
  const first = await checkOut('origin/review/me');
  expect(filesIn(first)).toEqual(['README', 'work']);
  expect(sh(first.path, 'git rev-parse --abbrev-ref HEAD @{upstream}')).toBe('review/me\norigin/review/me');
  sh(theirs, 'save more; git push -q origin review/me');
  expect(await checkOut('review/me')).toMatchObject({
    path: first.path,
    isNew: false,
    notes: [expect.stringContaining('Pull to get them')],
  });
  await expect(checkOut('main')).rejects.toThrow("main is checked out in the repo's own folder");
  sh(repoPath, 'git worktree add -q -b mine ../mine');
  await expect(checkOut('mine')).rejects.toThrow('which Farhand did not make');

  sh(first.path, 'git switch -qc onward');
  expect((await checkOut('onward')).launch).toMatchObject({ branch: 'review/me', create: false });
  const second = await checkOut('review/me');
  expect([second.launch.branch, sh(second.path, 'git branch --show-current')]).toEqual(['review/me-2', 'review/me']);

  sh(theirs, 'git push -q origin HEAD:refs/heads/far; cd ../shop; git fetch -q');
  const { items, ...named } = await listBranches(repo.machine, repoPath);
  expect(named).toEqual({ default: 'main', current: 'main', truncated: false });
  expect(items.sort((a, b) => a.name.localeCompare(b.name))).toEqual([
    { name: 'far', local: false, worktree: null },
    { name: 'main', local: true, worktree: null },
    { name: 'mine', local: true, worktree: null },
    { name: 'onward', local: true, worktree: 'review-me' },
    { name: 'review/me', local: true, worktree: 'review-me-2' },
  ]);
});
