import { expect, test } from 'vitest';
import { linkIn } from './push-link.ts';

const fromRemote = (...lines: string[]) => lines.map((line) => `remote: ${line}        \n`).join('remote: \n');

test.each([
  ["Create a pull request for 'a' on GitHub by visiting:", 'https://github.com/o/r/pull/new/fix/a'],
  [
    'To create a merge request for a, visit:',
    'https://gitlab.com/o/g/r/-/merge_requests/new?merge_request%5Bsource_branch%5D=a',
  ],
  ['View merge request for a:', 'https://gitlab.com/o/r/-/merge_requests/12'],
  ["Create a new pull request for 'a':", 'http://gitea.lan:3000/o/r/compare/main...a'],
  ['Visit the existing pull request:', 'https://codeberg.org/o/r/pulls/3'],
  ['Create pull request for a:', 'https://bitbucket.org/o/r/pull-requests/new?source=a&t=1'],
  ['Create pull request for a:', 'https://stash.lan/projects/O/repos/r/pull-requests?create&sourceBranch=refs/heads/a'],
])('finds the link after "%s", among others', (words, link) => {
  const notice = [
    'GitHub found 2 vulnerabilities. To find out more, visit:',
    'https://github.com/o/r/security/dependabot',
  ];
  expect(linkIn(fromRemote(...notice, words, `  \x1b[1m${link}\x1b[0m`, ...notice))).toBe(link);
});

test.each([
  fromRemote('This rule came with https://github.com/o/r/pull/12'),
  fromRemote('Before you open a pull request, read', 'https://example.com/style'),
  fromRemote('Create a pull request:', 'javascript:alert(1)//o/r/pull/new/a'),
  fromRemote(`https://example.com/o/r/pull/new/a?key=ghp_${'a'.repeat(36)}`),
  'A local hook: https://example.com/o/r/pull/new/a\n',
])('finds none in %j', (printed) => {
  expect(linkIn(printed)).toBeUndefined();
});

test('leaves credentials out', () => {
  const printed = fromRemote('https://me:pw@example.com/o/r/pull/new/a?private_token=x');
  expect(linkIn(printed)).toBe('https://example.com/o/r/pull/new/a');
});
