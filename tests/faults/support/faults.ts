import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SILENCE_LIMIT_MS } from '@farhand/protocol';
import { sessionFiles, statePath } from '../../../apps/runner/src/state/layout.ts';
import { DAMAGE } from '../../../apps/runner/test/damage.ts';
import { type Clock, HOUR_MS } from '../../support/clock.ts';
import { until } from '../../support/wait.ts';
import type { Cluster } from './cluster.ts';
import type { Laptop, Site } from './site.ts';
import type { Traffic } from './traffic.ts';

export interface Scene {
  site: Site;
  cluster: Cluster;
  laptop: Laptop;
  /** The wall clock of the server, the daemon and the hosts. */
  clock: Clock;
  /** The session that must come through everything. */
  kept: Traffic;
  /** Sessions that ran beside it until their hosts were killed, or their files damaged. */
  doomed: Traffic[];
  /** The next of a seeded sequence, from 0 up to 1. */
  random(): number;
}

/** How often a silence lasts until it is noticed. Each such costs 15 s. */
const LONG_SILENCE_SHARE = 0.2;
/** More than a page, so that it cannot fit in what a journal has been given already. */
export const LONG_PADDING = '.'.repeat(4000);

const lasting = ({ random }: Scene, longestMs: number) => sleep(random() * longestMs);

const oneOf = <Item>({ random }: Scene, items: Item[]) => items[Math.floor(random() * items.length)];

async function openVictim({ laptop, kept, doomed }: Scene): Promise<Traffic> {
  await kept.progress();
  const victim = (await laptop.open()).flow();
  doomed.push(victim);
  await victim.progress();
  return victim;
}

/** As a power cut would, it also takes the daemon down. */
function damage(scene: Scene, file: string): Promise<void> {
  return restartDaemon(scene, 'SIGKILL', () => oneOf(scene, Object.values(DAMAGE))(file));
}

async function restartDaemon(scene: Scene, signal: NodeJS.Signals, meanwhile?: () => void): Promise<void> {
  await scene.laptop.runner?.stop(signal);
  meanwhile?.();
  await lasting(scene, 500);
  await scene.laptop.startRunner({ wait: false });
}

/** Each breaks something, and removes the cause. None waits for Farhand to recover from it. */
export const FAULTS: Record<string, (scene: Scene) => Promise<void>> = {
  async 'cut the link'(scene) {
    const { proxy } = scene.laptop;
    proxy.mode = 'refusing';
    proxy.cut();
    await lasting(scene, 1000);
    proxy.mode = 'open';
  },

  async 'black-hole the link'(scene) {
    const { laptop, random } = scene;
    laptop.proxy.blackHole(...([['up'], ['down'], ['up', 'down']] as const)[Math.floor(random() * 3)]);
    if (random() < LONG_SILENCE_SHARE) return;
    await lasting(scene, 1500);
    laptop.proxy.cut();
  },

  async 'delay the link'(scene) {
    scene.laptop.proxy.delayMs = 100 + scene.random() * 900;
    await lasting(scene, 2000);
    scene.laptop.proxy.delayMs = 0;
  },

  async 'kill the server'({ site }) {
    await site.killServer();
    await site.startServer();
  },

  async 'freeze the server'(scene) {
    scene.site.server.child.kill('SIGSTOP');
    await (scene.random() < LONG_SILENCE_SHARE ? sleep(SILENCE_LIMIT_MS + 1000) : lasting(scene, 2000));
    scene.site.server.child.kill('SIGCONT');
  },

  'kill the daemon': (scene) => restartDaemon(scene, 'SIGKILL'),

  async 'upgrade the runner'(scene) {
    // A daemon that is still loading its files would not survive their removal, and has no cause to.
    await scene.laptop.runner?.waitFor(/^Online/m);
    scene.laptop.upgrade();
    await restartDaemon(scene, 'SIGTERM');
  },

  async 'kill a host'(scene) {
    process.kill((await openVictim(scene)).hostPid, 'SIGKILL');
  },

  async "damage a session's file"(scene) {
    const { journal, record } = sessionFiles(scene.laptop.home, (await openVictim(scene)).id);
    await damage(scene, oneOf(scene, [journal, journal, record]));
  },

  async "damage one of the runner's files"(scene) {
    const { home, runner } = scene.laptop;
    await runner?.waitFor(/^Online/m);
    const runtimes = readdirSync(statePath(home, 'runtime')).map((name) => `runtime/${name}/host.cjs`);
    const names = [oneOf(scene, runtimes), 'hook', 'pairing.json', 'daemon.json', 'link.json'];
    await damage(scene, join(home, 'runner', oneOf(scene, names)));
  },

  async 'jump the clock'(scene) {
    scene.clock.setAhead(8 * HOUR_MS);
    await sleep(1000 + scene.random() * 2000);
    scene.clock.setAhead(0);
  },

  async 'crash Postgres'({ cluster }) {
    await cluster.crash();
    await cluster.start();
  },

  async 'fill the disk'({ laptop, kept }) {
    await laptop.runner?.waitFor(/^Online/m);
    await kept.pause();
    laptop.disk?.fill([Number(laptop.runner?.child.pid), kept.hostPid]);
    const { id } = await kept.send(LONG_PADDING);
    kept.flow();
    // One that was typed as the disk filled has no outcome until there is room, and holds up the rest.
    const giveUpAt = performance.now() + 3000;
    await until('a message to come back', () => kept.states.get(id) === 'returned' || performance.now() > giveUpAt);
    laptop.disk?.free();
  },
};
