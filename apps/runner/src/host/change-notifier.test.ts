import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { News } from './change-notifier.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

it('wakes the daemon a few times a second for output that never stops, and once more after its end', () => {
  const wake = vi.fn();
  const news = new News(wake);
  for (let ms = 0; ms < 1000; ms++) {
    vi.advanceTimersByTime(1);
    news.ofTerminal();
  }
  expect(wake).toHaveBeenCalledTimes(7);
  vi.runAllTimers();
  expect(wake).toHaveBeenCalledTimes(8);
});

it('does not make a journal entry wait for the turn of output', () => {
  const wake = vi.fn();
  const news = new News(wake);
  news.tell();
  news.ofTerminal();
  news.ofRecord();
  vi.advanceTimersByTime(25);
  expect(wake).toHaveBeenCalledTimes(2);
});
