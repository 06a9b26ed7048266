import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { readPairing, savePairing } from '../../apps/runner/src/state/pairing.ts';
import { BIN } from '../support/cli.ts';
import { seedEndedSessions } from '../support/ended-sessions.ts';
import { Relay, ROUND_TRIP_MS } from '../support/relay.ts';
import { startStack } from '../support/stack.ts';
import { interleaved, median, report } from './measure.ts';

const LIVE = 10;
const ENDED = 1000;
const RUNS = 5;

/** The median time from its start to its exit. It must print that many lines. */
async function timeOf(args: string[], FARHAND_HOME: string, lines: number) {
  const times: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    // A variable such as NODE_EXTRA_CA_CERTS slows every start of Node, which would flatter the ratio.
    const { stdout } = await promisify(execFile)(process.execPath, args, { env: { FARHAND_HOME } });
    times.push(performance.now() - start);
    expect(stdout.split('\n')).toHaveLength(lines + 1);
  }
  return median(times);
}

test('`farhand ls` against a Node that does nothing', async () => {
  const stack = await startStack();
  onTestFinished(() => stack.close());
  await seedEndedSessions(stack, ENDED);
  await stack.sql`analyze`;
  for (let count = 0; count < LIVE; count++) await stack.api.startSession(stack.repo.id);
  const relay = await Relay.start(stack.url);
  onTestFinished(relay.close);
  const [near, far] = [stack.machine.home, `${stack.machine.home}-far`];
  savePairing(far, { ...readPairing(near), url: relay.url });

  const ms = await interleaved({
    node: () => timeOf(['-e', '0'], near, 0),
    ls: () => timeOf([BIN, 'ls'], near, LIVE + 1),
    far: () => timeOf([BIN, 'ls'], far, LIVE + 1),
  });
  const [node, ls, slow] = [ms.node, ms.ls, ms.far].map((time) => `${time.toFixed(0)} ms`);
  report('farhand ls, against node -e 0', ms.ls / ms.node, { atMost: 5, aim: 3 }, `${ls}, against ${node}`);

  // One opens the connection. Each further one begins when the CLI sends after it has heard.
  let [roundTrips, last] = [1, 'down'];
  relay.proxy.tap = (_chunk, direction) => {
    if (direction === 'up' && last === 'down') roundTrips++;
    last = direction;
  };
  await promisify(execFile)(process.execPath, [BIN, 'ls'], { env: { FARHAND_HOME: far } });
  report('farhand ls, round trips', roundTrips, { atMost: 2 }, `${slow} over ${ROUND_TRIP_MS} ms, ${ls} on loopback`);
});
