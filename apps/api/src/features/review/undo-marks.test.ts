import { expect, test } from 'vitest';
import { effectOn } from './undo-marks.ts';

const TURN = 'a new turn';

/** Turns are named 1, 2, 3, and each changes two files. Restores are named a, b, c. */
function undoneAfter(steps) {
  const turns = [];
  const names = [...'abcdef'];
  for (const step of steps) {
    if (step === TURN) {
      const changes = { totals: { files: 2 }, files: [{ path: 'x' }, { path: 'y' }], undos: [] };
      turns.push({ id: `${turns.length + 1}`, startedAt: new Date(turns.length + 1), changes });
      continue;
    }
    const { undone, back } = effectOn(turns, step);
    const mark = { undo: names.shift(), lastTurnAt: turns.length };
    for (const { id, changes } of turns)
      if ([...undone, ...back].includes(id)) changes.undos.push({ ...mark, undone: undone.includes(id) });
  }
  return turns.flatMap(({ id, changes }) => (changes.undos.at(-1)?.undone ? id : [])).join('');
}

test.each([
  ['one turn', [TURN, TURN, { turn: '1' }], '1'],
  ['one of its files', [TURN, { turn: '1', paths: ['x'] }], ''],
  ['all of its files', [TURN, { turn: '1', paths: ['x', 'y'] }], '1'],
  ['a reversal', [TURN, { turn: '1' }, { checkpoint: 'a' }], ''],
  ['the reversal of a reversal', [TURN, { turn: '1' }, { checkpoint: 'a' }, { checkpoint: 'b' }], '1'],
  ['all since a turn, and then another turn', [TURN, TURN, TURN, { beforeTurn: '2' }, TURN], '23'],
  ['reversing that, after an earlier undo', [TURN, TURN, { turn: '2' }, { beforeTurn: '1' }, { checkpoint: 'b' }], '2'],
  ['going back to before an undo', [TURN, TURN, { turn: '1' }, { beforeTurn: '2' }], '2'],
  ['going back to before a reversal', [TURN, { turn: '1' }, TURN, { checkpoint: 'a' }, { beforeTurn: '2' }], '12'],
])('which turns are undone after %s', (_, steps, undone) => {
  expect(undoneAfter(steps)).toBe(undone);
});
