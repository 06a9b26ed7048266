import { expect, test } from 'vitest';
import { marksAfter } from './undo-marks.ts';

const TURN = 'a new turn';

/** Turns are named 1, 2, 3, and each changes x and y. Restores are named a, b, c, and write both unless a step says. */
function undoneAfter(steps) {
  const turns = [];
  const names = [...'abcdef'];
  for (const [now, step] of steps.entries()) {
    if (step === TURN) {
      const changes = { totals: { files: 2 }, files: [{ path: 'x' }, { path: 'y' }] };
      turns.push({ id: `${turns.length + 1}`, startedAt: new Date(now), changes });
      continue;
    }
    const { at = now, leftAlone = [], unlisted = 0, isOvertaken, ...target } = step;
    const files = (target.paths ?? ['x', 'y']).map((path) => ({ path }));
    const done = { undo: names.shift(), target, files, unlisted, leftAlone, at };
    for (const [turn, mark] of marksAfter(turns, done, isOvertaken)) turn.changes.undo = mark;
  }
  return turns.flatMap(({ id, changes }) => (changes.undo?.undoneAt ? id : [])).join('');
}

const discard = (path) => ({ scope: 'uncommitted', paths: [path] });

test.each([
  ['one turn', [TURN, TURN, { turn: '1' }], '1'],
  ['one of its files', [TURN, { turn: '1', paths: ['x'] }], ''],
  ['all of its files', [TURN, { turn: '1', paths: ['x', 'y'] }], '1'],
  ['a reversal', [TURN, { turn: '1' }, { checkpoint: 'a' }], ''],
  ['the reversal of a reversal', [TURN, { turn: '1' }, { checkpoint: 'a' }, { checkpoint: 'b' }], '1'],
  ['all since a turn, and then another turn', [TURN, TURN, TURN, { beforeTurn: '2' }, TURN], '23'],
  ['reversing that, after an earlier undo', [TURN, TURN, { turn: '2' }, { beforeTurn: '1' }, { checkpoint: 'b' }], '2'],
  ['going back to before an undo', [TURN, TURN, { turn: '1' }, { beforeTurn: '2' }], '2'],
  ['one turn after another', [TURN, TURN, { turn: '2' }, { turn: '1' }], '12'],
  ['a discard of one of its files', [TURN, { turn: '1' }, discard('x')], ''],
  ['the reversal of that', [TURN, { turn: '1' }, discard('x'), { checkpoint: 'b' }], '1'],
  ['a discard of another file', [TURN, { turn: '1' }, discard('z')], '1'],
  ['a restore that does not list its files', [TURN, { turn: '1' }, { ...discard('z'), unlisted: 1 }], ''],
  ['reversing the older of two', [TURN, TURN, { turn: '2' }, { beforeTurn: '1' }, { checkpoint: 'a' }], ''],
  ['an undo that left one of its files alone', [TURN, { turn: '1', leftAlone: ['y'] }], ''],
  ['an undo that is heard of after the next turn', [TURN, TURN, { beforeTurn: '1', at: 0.5 }], '1'],
  ['an undo that is heard of after the next restore', [TURN, { turn: '1', isOvertaken: true }], ''],
])('which turns are undone after %s', (_, steps, undone) => {
  expect(undoneAfter(steps)).toBe(undone);
});
