import { createHash } from 'node:crypto';
import { afterAll, it, vi } from 'vitest';
import { Clock } from '../support/clock.ts';
import { IS_LINUX } from '../support/platform.ts';
import { startCluster } from './support/cluster.ts';
import { FAULTS, type Scene } from './support/faults.ts';
import { Site } from './support/site.ts';
import { expectIntact, expectLost } from './support/verdict.ts';

const KINDS = Object.keys(FAULTS);
const ASKED = process.env.FARHAND_FAULT_COUNT;
const COUNT = Number(ASKED ?? 2 * KINDS.length);
const FIRST_SEED = Number(process.env.FARHAND_FAULT_SEED ?? 1);
const FAULTS_PER_RUN = (ASKED ? 2 : 1) * KINDS.length;
const FAULT_DEADLINE_MS = 60_000;
/** How often the next fault strikes before Farhand has recovered from the last. */
const OVERLAP_SHARE = 0.4;
const DEFAULT_SWEEP = { FARHAND_SWEEP_SECONDS: undefined };

// Each run is a whole stack.
vi.setConfig({ maxConcurrency: 3 });

function seeded(seed) {
  let draws = 0;
  return () => createHash('sha256').update(`${seed}:${draws++}`).digest().readUInt32BE() / 2 ** 32;
}

/** Shuffled, so that a whole run has every kind equally often. */
function deal(count, random) {
  const deck = Array.from({ length: FAULTS_PER_RUN }, (_, index) => [random(), KINDS[index % KINDS.length]]);
  deck.sort(([a], [b]) => a - b);
  return deck.slice(0, count).map(([, kind]) => kind);
}

const runs = Array.from({ length: Math.ceil(COUNT / FAULTS_PER_RUN) }, (_, index) => ({
  seed: FIRST_SEED + index,
  count: Math.min(FAULTS_PER_RUN, COUNT - index * FAULTS_PER_RUN),
}));
const passed = { faults: 0, messages: 0, returned: 0, events: 0 };
afterAll(() => ASKED && console.log('In the runs that passed:', passed));

it.concurrent.for(runs)(
  'keeps every guarantee through $count faults from seed $seed',
  { timeout: FAULTS_PER_RUN * FAULT_DEADLINE_MS },
  async ({ seed, count }, { onTestFailed, onTestFinished, skip }) => {
    skip(!IS_LINUX, 'only Linux can mount a small disk without root');
    const injected = [];
    onTestFailed(() => console.error(`Seed ${seed} had injected: ${injected.join(', ')}.`));
    const clock = new Clock();
    onTestFinished(() => clock.remove());
    const cluster = await startCluster();
    await (await Site.start(cluster, { ...clock.env, ...DEFAULT_SWEEP })).use(async (site) => {
      const laptop = await site.addLaptop({ env: clock.env, ownInstall: true, smallDisk: 'journals' });
      const kept = (await laptop.open()).flow();
      const scene: Scene = { site, cluster, laptop, clock, kept, doomed: [], random: seeded(seed) };

      for (const kind of deal(count, scene.random)) {
        if (injected.length === 0 || scene.random() >= OVERLAP_SHARE) await kept.progress();
        injected.push(kind);
        await FAULTS[kind](scene);
      }

      await kept.progress();
      const tallies = [await expectIntact(kept, { returned: /disk is full/ })];
      for (const session of scene.doomed) tallies.push(await expectLost(session));
      for (const tally of [...tallies, { faults: count }]) for (const key in tally) passed[key] += tally[key];
    });
  },
);
