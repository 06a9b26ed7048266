import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { scratchCheckout } from '../../test/checkout.ts';
import { readLog, takeCheckpoint } from './log.ts';
import { checkpointAtEnd, checkpointAtStart } from './turn-span.ts';

const SECOND = 1000;
const turn = { id: 'turn', startedAt: 100 * SECOND, endedAt: 200 * SECOND };
const taken = (since: number, at: number) => [{ id: 'it', since: since * SECOND, at: at * SECOND }];

it.each([
  ['just before', taken(0, 99), {}, true],
  ['just after, with nothing changed since', taken(50, 101), {}, true],
  ['just after, with the first edit in it', taken(100.5, 101), {}, false],
  ['long before, so that a person may have edited since', taken(0, 60), {}, false],
  ['before the last turn had ended', taken(0, 98), { previousEnd: 99 * SECOND }, false],
  ['long after', taken(50, 300), {}, false],
])('a checkpoint for the start, taken %s', (_, log, more, counts) => {
  expect(checkpointAtStart(log, { ...turn, ...more }) !== undefined).toBe(counts);
});

it.each([
  ['just after', taken(150, 201), {}, true],
  ['hours later, with nothing changed since', taken(150, 9000), {}, true],
  ['hours later, after an edit', taken(8000, 9000), {}, false],
  ['a little late, after an edit', taken(201.5, 203), {}, false],
  ['before the end', taken(150, 199), {}, false],
  ['with an edit of the next turn in it', taken(200.8, 201), { nextStart: 200.5 * SECOND }, false],
  ['after the next turn, which may have undone things', taken(150, 400), { nextStart: 210 * SECOND }, false],
])('a checkpoint for the end, taken %s', (_, log, more, counts) => {
  expect(checkpointAtEnd(log, { ...turn, ...more }) !== undefined).toBe(counts);
});

it.each(['echo 2 > d/a', 'rm d/a', 'rm -r d', 'chmod +x d/a', 'echo 2 > d/a; touch -t 200001010000 d/a'])(
  'a checkpoint holds only since `%s`',
  async (edit) => {
    const { sh, store } = await scratchCheckout('mkdir d; echo 1 > d/a');
    const first = await takeCheckpoint(store);
    const editAt = Date.now();
    // A file's time comes from a coarser clock.
    await sleep(20);
    sh(edit);
    const editedBy = Date.now();
    const [second, third] = [await takeCheckpoint(store), await takeCheckpoint(store)];
    expect(second.since).toBeGreaterThan(editAt);
    expect(second.since).toBeLessThanOrEqual(editedBy);
    expect(third).toMatchObject({ id: second.id, since: second.since });
    expect(readLog(store)).toEqual([first, second, third]);
  },
);
