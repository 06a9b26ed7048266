import { randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import { worktreeRig } from '../../test/worktree-rig.ts';
import { planTidy, tidyWorktrees } from './tidy.ts';

const names = (worktrees) => worktrees.map(({ name }) => name);
const reasons = ({ kept }) => Object.fromEntries(kept.map(({ name, reason }) => [name, reason]));

it('knows a merge, a squash and a rebase, here or on the remote, also after the base has edited their lines', async () => {
  const { sh, repo, repoPath, theirs, make, list } = worktreeRig();
  const landings = {
    merge: 'git merge -q --no-ff --no-edit origin/merge',
    squash: 'git merge -q --squash origin/squash; git commit -qm squash',
    'squash-edited': 'git merge -q --squash origin/squash-edited; git commit -qm squash; save squash-edited later',
    'rebase-edited': 'git cherry-pick main..origin/rebase-edited; save rebase-edited later',
    half: 'git cherry-pick origin/half~',
    open: 'true',
    local: 'cd ../shop; git merge -q local',
  };
  for (const name of Object.keys(landings))
    sh((await make(name)).path, `save ${name} one; save ${name} two; git push -q origin HEAD`);
  sh(theirs, 'git fetch -q');
  for (const script of Object.values(landings)) sh(theirs, script);
  sh(theirs, 'git push -q');

  expect(names((await list()).filter(({ merged }) => merged))).toEqual(['local']);
  const plan = await planTidy(repo);
  expect(names(plan.removable)).toEqual(['local', 'merge', 'rebase-edited', 'squash', 'squash-edited']);
  expect(reasons(plan)).toEqual({ half: 'It is not merged into main.', open: 'It is not merged into main.' });
  expect(sh(repoPath, 'git fsck --dangling --no-reflogs')).toBe('');
});

it('removes only what was shown and may still go, and nothing more when it is repeated', async () => {
  const { sh, repo, repoPath, busy, make, resume, list } = worktreeRig();
  const paths = {};
  for (const name of ['done', 'edited', 'entered', 'locked', 'switched']) paths[name] = (await make(name)).path;
  const request = { id: randomUUID(), worktrees: (await planTidy(repo)).removable };
  await make('unseen');
  sh(paths.edited, 'touch draft');
  sh(paths.locked, 'git worktree lock .');
  sh(paths.switched, 'git switch -qc other');
  busy.push(paths.entered);

  const tidy = () => tidyWorktrees(repo, request, (work) => work());
  const tidied = await tidy();
  expect(names(tidied.removed)).toEqual(['done']);
  expect(reasons(tidied)).toEqual({
    edited: 'It has 1 uncommitted change.',
    entered: 'A session is running in it.',
    locked: expect.stringContaining('locked'),
    switched: 'It was not among those that were listed.',
    unseen: 'It was not among those that were listed.',
  });
  expect(names((await planTidy(repo)).removable)).toEqual(['switched', 'unseen']);
  expect(sh(repoPath, 'git branch --list done')).toBe('done');
  await resume('done');
  expect(await tidy()).toEqual(tidied);
  expect(names(await list())).toContain('done');
});
