import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Poll } from './poll.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

it('looks at quiet sessions seldom and together, and at one with a change often again', () => {
  const looks = [[], []];
  const polls = looks.map((times) => {
    vi.advanceTimersByTime(130);
    return new Poll(250, () => times.push(performance.now()));
  });
  vi.advanceTimersByTime(10_000);
  for (const times of looks) times.length = 0;
  vi.advanceTimersByTime(20_000);
  expect(looks[0]).toHaveLength(4);
  expect(looks[1]).toEqual(looks[0]);

  for (const poll of polls) poll.noteActivity();
  polls[1].stop();
  vi.advanceTimersByTime(1000);
  expect(looks.map(({ length }) => length)).toEqual([8, 4]);
});

it('stays stopped when a change comes late', () => {
  const poll = new Poll(250, () => {});
  vi.advanceTimersByTime(10_000);
  poll.stop();
  poll.noteActivity();
  expect(vi.getTimerCount()).toBe(0);
});
