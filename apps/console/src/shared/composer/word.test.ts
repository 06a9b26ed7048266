import { expect, it } from 'vitest';
import { replaceWord, wordAt } from './word.ts';

/** `|` stands for the caret. */
const at = (marked: string) => wordAt(marked.replace('|', ''), marked.indexOf('|'));

it.each([
  ['/|', '/'],
  ['/db:mig| now', '/db:mig'],
  ['Read\n@src/a|', '@src/a'],
  ['/review @|', '@'],
  ['See @"my no|', '@my no'],
  ['/usr/bin|', undefined],
  ['/clear |', undefined],
  ['and /or|', undefined],
  ['me@example|', undefined],
  ['@"my notes.md"|', undefined],
  ['@"my notes.md" and|', undefined],
  [`@${'a'.repeat(300)}|`, undefined],
])('finds the word in %j', (marked, typed) => {
  expect(at(marked)?.typed).toBe(typed);
});

it.each([
  [' \n/cl|', '/clear', '/clear |'],
  ['See @"my n| and @b', '@"my notes.md"', 'See @"my notes.md" |and @b'],
  ['@|is wrong', '@a.ts', '@a.ts |is wrong'],
])('completes %j, and keeps the rest', (marked, completion, expected) => {
  const { text, caret } = replaceWord(marked.replace('|', ''), at(marked), completion);
  expect(`${text.slice(0, caret)}|${text.slice(caret)}`).toBe(expected);
});
