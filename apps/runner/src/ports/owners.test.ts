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

it("looks at a stranger's socket again while it is new, and then no more", async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const [missed, stranger] = [1, 2].map((offset) => ({ pid: process.pid + offset, parent: 1 }));
  const { system, sessions } = machine([missed, stranger], { a: undefined });
  expect(await sessions()).toEqual([undefined, undefined]);
  missed.sessionId = 'a';
  for (let polls = 0; polls < 200; polls++) {
    vi.advanceTimersByTime(3000);
    expect(await sessions()).toEqual(['a', undefined]);
  }
  expect(system.processes).toHaveBeenCalledTimes(6);
});
