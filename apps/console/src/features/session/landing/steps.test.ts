import { expect, test } from 'vitest';
import { stepAfterCommit } from './steps.ts';

test.each([
  ['merged', 'old', 'pullRequest'],
  ['merged', 'new', undefined],
  ['open', 'old', undefined],
])('after a pull request that is %s at the %s commit, the next step is %s', (state, commit, step) => {
  const diff = {
    branch: 'a',
    baseBranch: 'main',
    head: 'new',
    push: { ahead: 0 },
    totals: { files: 1 },
    uncommitted: 0,
  };
  expect(stepAfterCommit(diff, { pullRequest: { state, commit } })).toBe(step);
});
