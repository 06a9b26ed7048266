import { readdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { IS_LINUX } from '../support/platform.ts';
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

it.concurrent('refuses what a full disk cannot record, says why, and recovers once there is room', async ({ skip }) => {
  skip(!IS_LINUX, 'only Linux can mount a small disk without root');
  const laptop = await site.addLaptop({ smallDisk: 'journals' });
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

it.concurrent('starts on a full disk, with a session to declare lost, and says why it refuses work', async ({
  skip,
}) => {
  skip(!IS_LINUX, 'only Linux can mount a small disk without root');
  const laptop = await site.addLaptop({ smallDisk: 'home' });
  const [kept, victim] = [await laptop.open(), await laptop.open()];
  await laptop.stopRunner();
  process.kill(victim.hostPid, 'SIGKILL');
  laptop.disk.fill([]);
  await laptop.startRunner();
  laptop.disk.fill([laptop.runner.child.pid]);
  await expectLost(victim);
  const launch = await site.api.post('/v1/sessions', { repoId: laptop.repo.id });
  expect(launch.body.error.message).toMatch(/disk is full/);
  expect((await laptop.cli(['runner'])).stderr).toMatch(/already running/);
  if (laptop.disk.isReal) expect((await laptop.cli(['runner', 'status'])).stdout).toMatch(/disk .* is full/);

  laptop.disk.free();
  await kept.flow().progress();
  await expectIntact(kept);
  await until('its status to catch up', async () => (await laptop.cli(['runner', 'status'])).stdout.includes('online'));
});

it.concurrent("gives a session the runner's DATABASE_URL, unless it is that of the server in the same home", async () => {
  const { DATABASE_URL, FARHAND_HOME } = site.serverEnv;
  const env = { SHELL: '/bin/bash', FARHAND_HOME, DATABASE_URL, REDIS_URL: 'redis://app' };
  const { id } = await site.api.startSession((await site.addLaptop({ env })).repo.id, {
    prompt: 'echo "<$DATABASE_URL|$REDIS_URL>"',
  });
  const screen = async () => (await site.api.call('GET /v1/sessions/{id}/screen', { id })).text;
  expect((await until('the output', async () => (await screen()).match(/^<.*>$/m)))[0]).toBe('<|redis://app>');
});

it.concurrent('holds no more descriptors after many sessions than before them', async ({ skip }) => {
  skip(!IS_LINUX, 'descriptors are counted in /proc');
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
