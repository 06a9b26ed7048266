import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished, test } from 'vitest';
import { startStack } from '../../support/stack.ts';
import { parentOf } from '../../support/wait.ts';
import { median, ROUNDS, report } from '../measure.ts';
import { cpuMs, proportionalMb, WITHOUT_PROC } from './usage.ts';

const SESSIONS = 20;
/** Until the last session counts as quiet, and V8 has compacted its new host. */
const SETTLE_MS = 10_000;
/** Every periodic job of the daemon falls once in each round. */
const ROUND_MS = 5000;

test('the daemon and the hosts of 20 idle sessions', async ({ skip }) => {
  if (WITHOUT_PROC) return skip(WITHOUT_PROC);
  const stack = await startStack();
  onTestFinished(() => stack.close());
  const daemon = [Number(stack.machine.runner?.child.pid)];
  const hosts: number[] = [];
  while (hosts.length < SESSIONS) hosts.push(parentOf((await stack.api.startSession(stack.repo.id)).pid));
  await sleep(SETTLE_MS);

  const rounds: Record<string, number>[] = [];
  while (rounds.length < ROUNDS) {
    const before = [daemon, hosts].map(cpuMs);
    await sleep(ROUND_MS);
    const [daemonCpu, hostsCpu] = [daemon, hosts].map((pids, at) => (100 * (cpuMs(pids) - before[at])) / ROUND_MS);
    const [daemonMb, hostsMb] = [daemon, hosts].map(proportionalMb);
    rounds.push({ daemonCpu, hostsCpu, cpu: daemonCpu + hostsCpu, daemonMb, hostsMb, mb: daemonMb + hostsMb });
  }
  const of = (figure: string) => median(rounds.map((round) => round[figure]));
  const memory = `daemon ${of('daemonMb').toFixed(0)} MB, each host ${(of('hostsMb') / SESSIONS).toFixed(1)} MB`;
  report('20 idle sessions, MB PSS', of('mb'), { atMost: 400, aim: 250 }, memory);
  const cpu = `daemon ${of('daemonCpu').toFixed(2)}%, all hosts ${of('hostsCpu').toFixed(2)}%`;
  report('20 idle sessions, % of a core', of('cpu'), { atMost: 1 }, cpu);
});
