import { SILENCE_LIMIT_MS, SOCKET_CLOSE } from '@farhand/protocol';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { Clock } from '../support/clock.ts';
import { until } from '../support/wait.ts';
import { Site } from './support/site.ts';
import { expectIntact } from './support/verdict.ts';

vi.setConfig({ testTimeout: 180_000 });

/** The runner's own, for its token and for its WebSocket. */
const HANDSHAKE_DEADLINE_MS = 8000;

const clock = new Clock();
let site: Site;
beforeAll(async () => {
  site = await Site.start();
});
afterAll(async () => {
  await site?.close();
  clock.remove();
});

/** A laptop of the test's own, with messages flowing into a session. */
async function busyLaptop(onTestFailed, at = site) {
  const laptop = await at.addLaptop({ env: clock.env });
  onTestFailed(() => console.error(laptop.logs()));
  const traffic = (await laptop.open()).flow();
  await traffic.progress();
  return { laptop, proxy: laptop.proxy, traffic };
}

const timesOnline = (laptop) => laptop.runner.stdout.match(/^Online/gm).length;

it.concurrent('notices a black hole at both ends, and gets past a handshake that never ends', async (test) => {
  // Time passes in the server, which must therefore have no other link.
  await (await Site.start(undefined, clock.env)).use(async (own) => {
    const { laptop, proxy, traffic } = await busyLaptop(test.onTestFailed, own);
    const viewer = await own.api.terminal(traffic.id);
    let stalled = false;
    // The token is granted, and the upgrade that follows is never answered.
    proxy.tap = (chunk, _, wire) => {
      if (stalled || !chunk.includes('GET /v1/link ')) return;
      stalled = true;
      wire.blackHole();
    };
    // No new link starts while time is made to pass, however slow the test.
    proxy.mode = 'refusing';
    proxy.blackHole();
    const brokeAt = performance.now();

    let passedMs = 0;
    while ((await own.api.list('GET /v1/runners'))[0].connectivity !== 'offline') {
      expect(passedMs).toBeLessThan(2 * SILENCE_LIMIT_MS);
      await clock.pass(own.server, 1000);
      passedMs += 1000;
    }
    expect(passedMs + performance.now() - brokeAt).toBeGreaterThan(SILENCE_LIMIT_MS / 2);
    expect(await viewer.closed).toBe(SOCKET_CLOSE.runnerOffline);
    await clock.pass(laptop.runner, SILENCE_LIMIT_MS);
    await laptop.runner.waitFor(/the server went silent/);

    proxy.mode = 'open';
    await until('the upgrade to stall', () => stalled);
    await clock.pass(laptop.runner, HANDSHAKE_DEADLINE_MS);
    await laptop.runner.waitFor(/handshake got no answer/);
    expect(laptop.runner.stdout).not.toContain('server: no answer');

    await traffic.progress();
    await expectIntact(traffic);
  });
});

it.concurrent('gives up on a server that accepts and never answers, and redials', async (test) => {
  const { laptop, proxy, traffic } = await busyLaptop(test.onTestFailed);
  proxy.mode = 'silent';
  proxy.cut();
  await until('a request to stall', () => [...proxy.wires].some(({ dead }) => dead.up));
  proxy.mode = 'open';
  await clock.pass(laptop.runner, HANDSHAKE_DEADLINE_MS);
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
