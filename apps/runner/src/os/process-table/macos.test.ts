import { expect, it, onTestFinished, vi } from 'vitest';
import { macosTable } from './macos.ts';

const { pid } = process;
const START = 'Sat Jan 2 09:05:01 2027';
/** Written after the columns that the manual of macOS's `ps` describes, and not taken from a Mac. */
const PS = `    1     0     0 Ss   Fri Jan  1 08:00:00 2027     launchd
${pid}   790   901 S+   Sat Jan  2 09:05:01 2027     Code Helper (Plu
  903   812   901 Z+   Sat Jan  2 09:05:02 2027     sleep
`;

function tableOf(output) {
  const runBlocking = vi.fn((_, [, wanted]) => output.text.match(new RegExp(`^ *${wanted} .*`, 'm'))?.[0] ?? '');
  return { table: macosTable({ run: async () => output.text, runBlocking }), runBlocking };
}

it('lists processes with their start times and names, and no zombie', async () => {
  expect(await tableOf({ text: PS }).table.list()).toEqual([
    { pid: 1, parent: 0, foreground: 0, start: 'Fri Jan 1 08:00:00 2027', program: 'launchd' },
    { pid, parent: 790, foreground: 901, start: START, program: 'Code Helper (Plu' },
  ]);
});

it('finds the processes that have a variable', async () => {
  const { table } = tableOf({ text: '    1 /sbin/launchd\n  812 -zsh TERM=xterm MARK=a\n  813 vi MARK=b\n' });
  expect(await table.pidsWith('MARK=a')).toEqual([812]);
});

it('runs ps once for a process that it follows, and again after a gap in which the pid may have been reused', () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const output = { text: PS };
  const { table, runBlocking } = tableOf(output);
  for (let look = 0; look < 100; look++, vi.advanceTimersByTime(5000)) {
    expect(table.isRunning({ pid, start: START })).toBe(true);
    expect(table.isRunning({ pid, start: 'an earlier start' })).toBe(false);
    expect(table.mayBeRunning(pid, '12345')).toBe(true);
  }
  expect(runBlocking).toHaveBeenCalledTimes(1);

  vi.advanceTimersByTime(60_000);
  output.text = PS.replace('09:05:01', '10:00:00');
  expect(table.isRunning({ pid, start: START })).toBe(false);
});

it('sees at once, with no ps, that a process has gone', () => {
  const { table, runBlocking } = tableOf({ text: PS });
  expect(table.find(pid).start).toBe(START);
  const kill = vi.spyOn(process, 'kill').mockImplementation(() => {
    throw Object.assign(new Error('kill ESRCH'), { code: 'ESRCH' });
  });
  onTestFinished(() => kill.mockRestore());
  expect(table.isRunning({ pid, start: START })).toBe(false);
  expect(runBlocking).toHaveBeenCalledTimes(1);
});

it.each([
  ['S+  \n', true],
  ['Ss  \n', false],
  ['', false],
])('tells from the state %j whether a process is in the foreground', (state, expected) => {
  expect(macosTable({ run: async () => '', runBlocking: () => state }).isInForeground(pid)).toBe(expected);
});
