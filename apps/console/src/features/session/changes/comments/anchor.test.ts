import { structuredPatch } from 'diff';
import { expect, it } from 'vitest';
import { patchLines } from '../patch-lines.ts';
import { anchorOf, lineOf } from './anchor.ts';

/** Each letter is a line. */
function linesOf(base, file) {
  const [from, to] = [base, file].map((letters) => [...letters].map((letter) => `${letter}\n`).join(''));
  const { hunks } = structuredPatch('', '', from, to, '', '', { context: 3 });
  return patchLines(hunks.flatMap((hunk) => [`@@ -${hunk.oldStart} +${hunk.newStart} @@`, ...hunk.lines]).join('\n'));
}

it.each([
  ['lines are added above', '', 'abXcd', 3, 'yzabXcd', 5],
  ['a neighbour is edited and it moves', '', 'abcXdef', 4, 'zabyXdef', 5],
  ['both neighbours are edited', '', 'aXb', 2, 'yXz', 2],
  ['an equal line takes its number', '', 'aXbXc', 4, 'yzaXbXc', 6],
  ['an equal line is edited', '', 'aXbXc', 4, 'aybXc', 4],
  ['it is edited, with an equal line further on', '', 'aXbXc', 2, 'aybXc', undefined],
  ['it is edited, with an equal line beside it', '', 'aXXb', 2, 'ayXb', undefined],
  ['it is edited, and an equal line takes its number', '', 'aXXb', 3, 'zaXyb', undefined],
  ['it is edited, in one of two equal blocks', '', 'abcXdefabcXdef', 4, 'abcydefabcXdef', undefined],
  [
    'it is edited, and an equal line comes into the patch',
    'abcdefghXdj',
    'abcXdefghXdj',
    4,
    'abcydefghXdjz',
    undefined,
  ],
])('a comment, when %s', (_, base, before, number, after, expected) => {
  const lines = linesOf(base, before);
  const anchor = anchorOf(
    lines.find((line) => line.sign === '+' && line.number === number),
    lines,
  );
  expect(lineOf(anchor, lines).number).toBe(number);
  expect(lineOf(anchor, linesOf(base, after))?.number).toBe(expected);
});
