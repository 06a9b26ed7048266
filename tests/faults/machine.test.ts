import { readdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { isRunning, until } from '../support/wait.ts';
import { LONG_PADDING } from './support/faults.ts';
import { Site } from './support/site.ts';
import { expectIntact, expectLost } from './support/verdict.ts';

vi.setConfig({ testTimeout: 180_000 });

let site: Site;
beforeAll(async () => {
  site = await Site.start();
});
afterAll(() => site?.close());

it.concurrent('keeps three sessions through a daemon that is stopped, then killed with its group', async () => {
  const laptop = await site.addLaptop();
  const sessions = await Promise.all([1, 2, 3].map(async () => (await laptop.open()).flow()));
  const allProgress = () => Promise.all(sessions.map((session) => session.progress()));
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    await allProgress();
    process.kill(-laptop.runner.child.pid, signal);
    await laptop.runner.exited;
    await laptop.startRunner();
  }
  await allProgress();
  await Promise.all(sessions.map((session) => expectIntact(session)));
});

it.concurrent('ends a session whose host is killed as lost, and leaves its neighbour alone', async () => {
  const laptop = await site.addLaptop();
  const [victim, neighbour] = [(await laptop.open()).flow(), (await laptop.open()).flow()];
  await victim.progress();
  process.kill(victim.hostPid, 'SIGKILL');
  await expectLost(victim);
  await neighbour.progress();
  await expectIntact(neighbour);
});

it.concurrent('refuses what a full disk cannot record, says why, and recovers once there is room', async () => {
  const laptop = await site.addLaptop({ smallDisk: true });
  const traffic = await laptop.open();
  // With no room left in its last page, the log fails at its next line.
  truncateSync(join(laptop.home, 'logs/runner.log'));
  laptop.disk.fill([laptop.runner.child.pid, traffic.hostPid]);

  const { id } = await traffic.send(LONG_PADDING);
  await until('the message to come back', () => traffic.states.get(id) === 'returned');
  const launch = await site.api.post('/v1/sessions', { repoId: laptop.repo.id });
  expect(launch.body.error.message).toMatch(/disk is full/);
  laptop.proxy.cut();
  await laptop.runner.waitFor(/^Offline[\s\S]*^Online/m);
  expect(laptop.runner.stderr).toMatch(/Cannot write .*runner\.log/);
  await expectIntact(traffic, { returned: /disk is full/ });
  expect(traffic.received()).toEqual([]);

  laptop.disk.free();
  await traffic.flow().progress();
  await expectIntact(traffic, { returned: /disk is full/ });
  expect(isRunning((await laptop.open()).pid)).toBe(true);
});

it.concurrent('holds no more descriptors after many sessions than before them', async () => {
  const laptop = await site.addLaptop();
  const descriptors = () => readdirSync(`/proc/${laptop.runner.child.pid}/fd`).length;
  async function startAndEnd() {
    const { id } = await site.api.startSession(laptop.repo.id);
    const viewer = await site.api.terminal(id);
    expect((await site.api.post(`/v1/sessions/${id}/stop`)).status).toBe(200);
    await viewer.closed;
  }
  await startAndEnd();
  const baseline = descriptors();
  for (let round = 0; round < 5; round++) await Promise.all([1, 2, 3, 4].map(startAndEnd));
  await until(`a return to ${baseline} descriptors`, () => descriptors() <= baseline);
});
