import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { ChangeNotifier } from './change-notifier.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

it('wakes the daemon a few times a second for output that never stops, and once more after its end', () => {
  const wake = vi.fn();
  const notifier = new ChangeNotifier(wake);
  for (let ms = 0; ms < 1000; ms++) {
    vi.advanceTimersByTime(1);
    notifier.terminalChanged();
  }
  expect(wake).toHaveBeenCalledTimes(7);
  vi.runAllTimers();
  expect(wake).toHaveBeenCalledTimes(8);
});

it('does not make a journal entry wait for the turn of output', () => {
  const wake = vi.fn();
  const notifier = new ChangeNotifier(wake);
  notifier.notifyNow();
  notifier.terminalChanged();
  notifier.journalChanged();
  vi.advanceTimersByTime(25);
  expect(wake).toHaveBeenCalledTimes(2);
});
