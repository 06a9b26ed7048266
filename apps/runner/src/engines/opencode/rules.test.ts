import { expect, it } from 'vitest';
import { askingFirst, asksFirst, decide } from './rules.ts';

const rulesOf = (config) =>
  Object.entries(config).flatMap(([permission, patterns]) =>
    Object.entries(patterns).map(([pattern, action]) => ({ permission, pattern, action })),
  );
const DEFAULTS = { '*': { '*': 'allow' }, read: { '*.env': 'ask' }, external_directory: { '*': 'ask' } };
const CALLS = [
  ['bash', 'ls'],
  ['bash', 'git status'],
  ['bash', 'git push'],
  ['edit', 'a.ts'],
  ['webfetch', 'https://example.com'],
  ['db_query', '*'],
  ['db_delete', '*'],
];

it.each([
  [[]],
  [[{ bash: { '*': 'deny', 'git *': 'allow', 'git push': 'deny' } }]],
  [[{ edit: { '*': 'deny' } }, { '*': { '*': 'allow' } }]],
  [[{ '*': { '*': 'deny' }, bash: { '*': 'allow' } }]],
  [[{ '*_delete': { '*': 'deny' }, 'ba?h': { ls: 'deny' } }]],
  [[{ 'db_*': { '*': 'deny' }, db_query: { '*': 'allow' } }]],
])('turns each allow into ask, and keeps each deny, under %j', (layers) => {
  const own = [DEFAULTS, ...layers].flatMap(rulesOf);
  const all = [...own, ...rulesOf(askingFirst(own, undefined))];
  for (const call of CALLS) expect(decide(all, ...call), `${call}`).toBe(decide(own, ...call).replace('allow', 'ask'));
  for (const file of ['a.ts', '.env']) expect(decide(all, 'read', file)).toBe(decide(own, 'read', file));
  expect([asksFirst(own), asksFirst(all)]).toEqual([false, true]);
  expect(asksFirst([...all, ...rulesOf({ bash: { ls: 'allow' } })])).toBe(false);
});
