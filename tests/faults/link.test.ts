import { SILENCE_LIMIT_MS, SOCKET_CLOSE } from '@farhand/protocol';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { until } from '../support/wait.ts';
import { Site } from './support/site.ts';
import { expectIntact } from './support/verdict.ts';

vi.setConfig({ testTimeout: 180_000 });

let site: Site;
beforeAll(async () => {
  site = await Site.start();
});
afterAll(() => site?.close());

/** A laptop of the test's own, with messages flowing into a session. */
async function busyLaptop(onTestFailed) {
  const laptop = await site.addLaptop();
  onTestFailed(() => console.error(laptop.logs()));
  const traffic = (await laptop.open()).flow();
  await traffic.progress();
  return { laptop, proxy: laptop.proxy, traffic };
}

const timesOnline = (laptop) => laptop.runner.stdout.match(/^Online/gm).length;

it.concurrent('notices a black hole at both ends, and gets past a handshake that never ends', async (test) => {
  const { laptop, proxy, traffic } = await busyLaptop(test.onTestFailed);
  const viewer = await site.api.terminal(traffic.id);
  let stalled = false;
  // The token is granted, and the upgrade that follows is never answered.
  proxy.tap = (chunk, _, wire) => {
    if (stalled || !chunk.includes('GET /v1/link ')) return;
    stalled = true;
    wire.blackHole();
  };
  proxy.blackHole();
  const brokeAt = Date.now();

  await laptop.waitUntil('offline');
  expect(Date.now() - brokeAt).toBeGreaterThan(SILENCE_LIMIT_MS / 2);
  expect(await viewer.closed).toBe(SOCKET_CLOSE.runnerOffline);
  await laptop.runner.waitFor(/the server went silent/);
  await laptop.runner.waitFor(/handshake got no answer/);
  expect(laptop.runner.stdout).not.toContain('server: no answer');

  await traffic.progress();
  await expectIntact(traffic);
});

it.concurrent('gives up on a server that accepts and never answers, and redials', async (test) => {
  const { laptop, proxy, traffic } = await busyLaptop(test.onTestFailed);
  proxy.mode = 'silent';
  proxy.cut();
  await until('a request to stall', () => [...proxy.wires].some(({ dead }) => dead.up));
  proxy.mode = 'open';
  await laptop.runner.waitFor(/no answer in 8 s/);
  await traffic.progress();
  await expectIntact(traffic);
});

it.concurrent('types a message once, whether the request or its answer was lost', async (test) => {
  const { proxy, traffic } = await busyLaptop(test.onTestFailed);
  for (const lost of ['down', 'up']) {
    let struck;
    proxy.tap = (chunk, _, wire) => {
      if (struck || !chunk.includes('message.deliver')) return;
      struck = chunk.toString().match(/message \d+/)?.[0];
      wire.blackHole(lost);
    };
    await until('a delivery', () => struck);
    if (lost === 'up') await until('it to be typed', () => traffic.received().includes(struck));
    proxy.cut();
    await traffic.progress();
  }
  await expectIntact(traffic);
});

it.concurrent('keeps one link through a slow network', async (test) => {
  const { laptop, proxy, traffic } = await busyLaptop(test.onTestFailed);
  proxy.delayMs = 1000;
  await traffic.progress();
  proxy.delayMs = 0;
  await expectIntact(traffic);
  expect(timesOnline(laptop)).toBe(1);
});

it.concurrent('keeps its new link when an old socket closes, or greets late', async (test) => {
  const { laptop, proxy, traffic } = await busyLaptop(test.onTestFailed);
  let late;
  proxy.cut();
  proxy.tap = (greeting, direction, wire) => {
    if (late || direction !== 'up' || !wire.upgraded || wire.client.destroyed) return;
    late = { wire, greeting };
    wire.blackHole();
    wire.client.destroy();
  };
  await until('a greeting to be held up', () => late);
  await traffic.progress();
  const unlisted = (await laptop.open()).flow();

  late.wire.server.write(late.greeting);
  await until('the server to close the old socket', () => late.wire.server.destroyed);
  expect(laptop.runner.stdout).not.toContain('another runner');
  for (const session of [traffic, unlisted]) {
    await session.progress();
    await expectIntact(session);
  }
});
