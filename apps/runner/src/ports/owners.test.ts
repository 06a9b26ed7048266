import { expect, it, onTestFinished, vi } from 'vitest';
import { Owners } from './owners.ts';

/** Each process listens on the port that is its pid. */
function machine(processes, programs) {
  const system = {
    listeners: async () => processes.map(({ pid }) => ({ id: String(pid), address: '::1', port: pid })),
    processes: vi.fn(async () => processes),
    socketsOf: async (pids) => new Map(pids.map((pid) => [pid, [String(pid)]])),
  };
  const owners = new Owners(system, () => new Map(Object.entries(programs)));
  return { system, sessions: async () => (await owners.listeners()).map(({ owner }) => owner?.sessionId) };
}

it('gives a process to the nearest session above it, and nothing of a daemon that a session started', async () => {
  const pid = (offset) => process.pid + offset;
  const { sessions } = machine(
    [
      { pid: pid(1), parent: 1 },
      { pid: pid(2), parent: pid(1), sessionId: 'of another home' },
      { pid: process.pid, parent: pid(1), sessionId: 'a' },
      { pid: pid(3), parent: process.pid },
      { pid: pid(4), parent: pid(1), sessionId: 'b' },
      { pid: pid(5), parent: pid(4) },
    ],
    { a: pid(1), b: undefined },
  );
  expect(await sessions()).toEqual(['a', 'a', undefined, undefined, 'b', 'b']);
});

it("looks at a stranger's socket again, but rarely", async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const missed = { pid: process.pid + 1, parent: 1 };
  const { system, sessions } = machine([missed], { a: undefined });
  for (let polls = 0; polls < 100; polls++, vi.advanceTimersByTime(3000)) expect(await sessions()).toEqual([undefined]);
  expect(system.processes.mock.calls.length).toBeLessThan(12);
  missed.sessionId = 'a';
  vi.advanceTimersByTime(60_000);
  expect(await sessions()).toEqual(['a']);
});
