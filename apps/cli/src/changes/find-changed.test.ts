import { expect, test } from 'vitest';
import { findChanged } from './find-changed.ts';

const FIRST = { id: 'first', agent: true, branch: 'fix', workspaceId: 'here', state: 'live', repoName: 'shop' };

test.each([
  ['in a worktree', { worktree: true }, {}, { view: 'all' }, 'first'],
  ['in a worktree, both ended', { worktree: true, state: 'ended' }, {}, { view: 'all' }, 'first'],
  ['in a worktree, one ended', { worktree: true, state: 'ended' }, { state: 'live' }, { view: 'all' }, 'second'],
  ['in a worktree, for a turn', { worktree: true }, {}, { view: 'all', needsTurns: true }, 'ambiguous'],
  ['in two worktrees', { worktree: true }, { workspaceId: 'there' }, { view: 'all' }, 'ambiguous'],
  ["in the repo's own folder, for what is uncommitted", {}, {}, { view: 'uncommitted' }, 'first'],
  ["in the repo's own folder, for all since their start", {}, {}, { view: 'all' }, 'ambiguous'],
])('the changes of a branch with two agents %s', async (_, both, second, wanted, outcome) => {
  const sessions = [
    { ...FIRST, ...both },
    { ...FIRST, ...both, id: 'second', ...second },
  ];
  const client = { list: async (route) => (route === 'GET /v1/sessions' ? sessions : []) };
  const found = findChanged(client, 'fix', wanted).then(({ id }) => id);
  expect(await found.catch(({ code }) => code)).toBe(outcome);
});
