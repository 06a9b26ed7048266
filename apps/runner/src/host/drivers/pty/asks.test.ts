import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { readJournal } from '../../journal.ts';
import { JournalWriter } from '../../journal-writer.ts';
import { Asks } from './asks.ts';

/** A wait moves the fake clock on, and takes no time. */
vi.mock('node:timers/promises', () => ({ setTimeout: async (ms) => void vi.advanceTimersByTime(ms) }));
beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const ALLOW = { decision: 'allow' } as const;

function setUp() {
  const folder = mkdtempSync(join(tmpdir(), 'farhand-asks-'));
  const [journal, path] = [join(folder, 'journal'), join(folder, 'status.json')];
  const hangUp = new AbortController();
  const setStatus = (status, since) => writeFileSync(path, JSON.stringify({ status, since }));
  writeFileSync(journal, '');
  setStatus('waiting', 1);
  onTestFinished(() => {
    hangUp.abort();
    rmSync(folder, { recursive: true });
  });
  const asks = new Asks(new JournalWriter(journal, () => {}));
  const entries = (): { id?: string; type: string }[] => readJournal(journal, 0).map(({ entry }) => entry);
  function raise(call, { hidden = false } = {}) {
    const dialogFile = hidden ? undefined : { path, field: 'status', value: 'waiting', sinceField: 'since' };
    const raised = {
      kind: 'permission' as const,
      title: call,
      detail: {},
      call,
      startedAt: Date.now() - 1,
      dialogFile,
    };
    const reply = asks.raise(raised, hangUp.signal);
    const id = String(entries().at(-1)?.id);
    return { reply, allow: () => asks.answer({ id, answer: ALLOW, answeredBy: null }) };
  }
  return { asks, raise, entries, setStatus, hangUp, journal };
}

it('lets a key win over an answer that comes before the engine has shown its effect', async () => {
  const { asks, raise, entries, setStatus } = setUp();
  const ask = raise('one');
  asks.press('\r');
  const late = ask.allow();
  setStatus('busy', 2);
  expect(await late).toEqual({ taken: false });
  expect(await ask.reply).toBeUndefined();
  expect(entries().at(-1)).toMatchObject({ state: 'answered', note: 'Answered in the terminal.' });
});

it('takes no answer while it is unclear which of two the terminal chose', async () => {
  const { asks, raise, entries } = setUp();
  const [one] = [raise('one'), raise('two')];
  asks.press('1');
  expect(await one.allow()).toEqual({ taken: false });
  expect(entries().at(-1)).toMatchObject({ handedOver: true });
});

it('gives the hook no answer that is not on disk', async () => {
  const { raise, journal } = setUp();
  const ask = raise('one');
  rmSync(journal);
  await expect(ask.allow()).rejects.toThrow();
  writeFileSync(journal, '');
  expect(await ask.allow()).toEqual({ taken: true });
  expect(await ask.allow()).toEqual({ taken: false });
  expect(await ask.reply).toEqual(ALLOW);
});

it('cancels, and allows nothing, when the engine gives up on its hook', async () => {
  const { raise, entries, hangUp } = setUp();
  const ask = raise('one');
  hangUp.abort();
  expect(await ask.reply).toBeUndefined();
  expect(await ask.allow()).toEqual({ taken: false });
  expect(entries().at(-1)).toMatchObject({ state: 'cancelled' });
});

it('drops the keys that bring up a hidden dialog, until the person pauses', () => {
  const { asks, raise } = setUp();
  raise('one', { hidden: true });
  const pressAfter = (pauseMs, key) => vi.advanceTimersByTime(pauseMs) && asks.press(key);
  expect([0, 500, 500, 500].map((pauseMs) => pressAfter(pauseMs, 'y'))).toEqual([false, false, false, false]);
  expect(pressAfter(0, '\x1b')).toBe(true);
  expect(pressAfter(700, 'y')).toBe(true);
});
