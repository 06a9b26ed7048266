import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { type Stack, startStack } from '../../support/stack.ts';
import { parentOf } from '../../support/wait.ts';
import { interleaved, median, ROUNDS, report } from '../measure.ts';
import type { Client } from './client.ts';
import { openFarhand } from './farhand.ts';
import type { Peer } from './peer.ts';
import { startSsh } from './ssh.ts';
import { startTtyd } from './ttyd.ts';
import { MB, residentMb, WITHOUT_PROC } from './usage.ts';
import * as work from './workloads.ts';

const WARM_UP_KEYS = 500;

let stack: Stack;
let log: string;
const peers: Record<string, Peer> = {};

beforeAll(async () => {
  stack = await startStack();
  log = work.writeOutput(stack.dir, 'log');
  peers.ssh = await startSsh(join(stack.dir, 'ssh'));
  peers.ttyd = await startTtyd(join(stack.dir, 'ttyd'));
});
afterAll(async () => {
  for (const peer of Object.values(peers)) if (peer.missing === undefined) await peer.close();
  await stack?.close();
});

/** Skips the test if that peer is missing. */
function opener(name: string, skip: (why: string) => never): () => Promise<Client> {
  if (name === 'farhand') return () => openFarhand(stack);
  const peer = peers[name];
  return peer.missing === undefined ? peer.open : skip(peer.missing);
}

async function using<Opened extends Client, Result>(
  open: () => Promise<Opened>,
  use: (client: Opened) => Promise<Result>,
) {
  const client = await open();
  return use(client).finally(() => client.close());
}

async function echoing(open: () => Promise<Client>): Promise<Client> {
  const client = await open();
  onTestFinished(() => client.close());
  await work.echoMs(await work.startEcho(client), WARM_UP_KEYS, 0);
  return client;
}

test.for([
  ['ssh', { atMost: 2, aim: 1 }],
  ['ttyd', { atMost: 4, aim: 2 }],
] as const)('key echo against %s', async ([name, target], { skip }) => {
  const [theirs, ours] = [await echoing(opener(name, skip)), await echoing(opener('farhand', skip))];
  const { farhand, peer } = await interleaved({ farhand: () => work.echoMs(ours), peer: () => work.echoMs(theirs) });
  report(`key echo p50, against ${name}`, farhand / peer, target, `${farhand.toFixed(2)} ms, ${peer.toFixed(2)} ms`);
});

test('key echo while another session floods', async ({ skip }) => {
  const open = opener('farhand', skip);
  const [typist, loud] = [await echoing(open), await open()];
  onTestFinished(() => loud.close());
  const { idle, flooded } = await interleaved({
    idle: () => work.echoMs(typist),
    async flooded() {
      await work.startFlood(loud, log);
      const ms = await work.echoMs(typist);
      await work.interruptFlood(loud);
      return ms;
    },
  });
  const detail = `${flooded.toFixed(2)} ms, ${idle.toFixed(2)} ms`;
  report('key echo p50 beside a watched flood, against idle', flooded / idle, { atMost: 2, aim: 1.2 }, detail);
});

test.for(['log', 'redraw'] as const)('output rate while watched: %s', async (kind, { skip }) => {
  const file = work.writeOutput(stack.dir, kind);
  const shares: number[] = [];
  const [ours, theirs] = ['farhand', 'ttyd'].map((name) => opener(name, skip));
  const { farhand, ttyd } = await interleaved({
    farhand: () =>
      using(ours, async (client) => {
        const rate = await work.outputMbPerSecond(client, file);
        shares.push(client.received / (work.OUTPUT_MB * MB));
        return rate;
      }),
    ttyd: () => using(theirs, (client) => work.outputMbPerSecond(client, file)),
  });
  const detail = `${farhand.toFixed(1)} MB/s, ${ttyd.toFixed(1)} MB/s; the viewer got ${(100 * median(shares)).toFixed(0)}% as many bytes`;
  const target = kind === 'log' ? { atLeast: 0.4, aim: 0.8 } : { atLeast: 0.2 };
  report(`output rate while watched (${kind}), against ttyd`, farhand / ttyd, target, detail);
});

test('Ctrl-C in a flood with a 1 MB/s reader', async ({ skip }) => {
  const [ours, theirs] = ['farhand', 'ssh'].map((name) => opener(name, skip));
  const interrupt = (client: Client) => work.interruptMs(client, log);
  const { farhand, ssh } = await interleaved({
    farhand: () => using(ours, interrupt),
    ssh: () => using(theirs, interrupt),
  });
  const detail = `${farhand.toFixed(0)} ms, ${ssh.toFixed(0)} ms`;
  report('Ctrl-C in a flood, against ssh', farhand / ssh, { atMost: 0.1, aim: 0.03 }, detail);
});

test('a stalled viewer', async ({ skip }) => {
  if (WITHOUT_PROC) return skip(WITHOUT_PROC);
  const growths: number[] = [];
  while (growths.length < ROUNDS) {
    await using(
      () => openFarhand(stack),
      async (client) => {
        const pids = [stack.server.child.pid, stack.machine.runner?.child.pid, parentOf(client.pid)].map(Number);
        const sizes = [residentMb(pids)];
        const finished = await work.outrunsStall(client, log, () => sizes.push(residentMb(pids)));
        expect(finished, 'the program ran to its end').toBe(true);
        growths.push(Math.max(...sizes) - sizes[0]);
      },
    );
  }
  const outcomes = [`the program printed all ${work.OUTPUT_MB} MB`];
  for (const [name, peer] of Object.entries(peers)) {
    if (peer.missing !== undefined) continue;
    const finished = await using(peer.open, (client) => work.outrunsStall(client, log));
    outcomes.push(`${name} ${finished ? 'let it finish' : 'blocked it'}`);
  }
  report('a stalled viewer, MB of growth', median(growths), { atMost: 64, aim: 32 }, outcomes.join('; '));
});
