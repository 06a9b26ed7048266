import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LINK_CLOSE } from '@farhand/protocol';
import { pino } from 'pino';
import { expect, it, onTestFinished, vi } from 'vitest';
import { LinkServer } from '../../test/link-server.ts';
import { SessionRegistry } from '../sessions/registry.ts';
import { Link } from './link.ts';

/** The pauses between attempts are recorded, and not waited out. */
const pauses = vi.hoisted(() => []);
vi.mock('node:timers/promises', () => ({ setTimeout: async (ms) => void pauses.push(ms) }));

async function startLink() {
  const [server, home, log] = [
    await LinkServer.start(),
    mkdtempSync(join(tmpdir(), 'farhand-link-')),
    pino({ level: 'silent' }),
  ];
  const states = [];
  const link = new Link({
    registry: new SessionRegistry({ home, runtime: home, env: {} }, log),
    version: '0.0.0',
    log,
    inventory: () => ({ repos: [], engines: [] }),
    pairing: () => ({ url: server.url, runnerId: randomUUID(), secret: 's', token: 't', name: 'laptop' }),
    onState: (state) => states.push(state),
  });
  onTestFinished(async () => {
    await link.stop();
    await server.close();
    rmSync(home, { recursive: true });
  });
  const online = () => expect.poll(() => states.at(-1)?.state).toBe('online');
  async function closeWith(code, reason) {
    states.length = 0;
    server.socket.close(code, reason);
    await online();
  }
  await online();
  pauses.length = 0;
  return { server, states, closeWith };
}

it('comes back after twenty refusals, never pausing for more than five seconds', async () => {
  const { server, closeWith } = await startLink();
  server.refusals = 20;
  await closeWith(1002);
  expect(pauses).toHaveLength(21);
  expect(pauses[0]).toBeLessThanOrEqual(100);
  expect(Math.max(...pauses)).toBeLessThanOrEqual(5000);
  expect(Math.min(...pauses.slice(10))).toBeGreaterThanOrEqual(2500);
});

it('returns when a busy server says, though within a minute', async () => {
  const { server, closeWith } = await startLink();
  const [{ url }, waits] = [server, ['20', '86400']];
  const busy = createServer((_, response) => {
    response.writeHead(429, { 'retry-after': waits.shift() }).end();
    if (waits.length === 0) server.url = url;
  });
  onTestFinished(() => void busy.close());
  await once(busy.listen(0, '127.0.0.1'), 'listening');
  server.url = `http://127.0.0.1:${busy.address().port}`;
  await closeWith(1012);
  expect(pauses.map((ms) => Math.floor(ms / 1000))).toEqual([0, 20, 60]);
});

it('returns when a stopping server says, though within a minute, and at once if it says nothing readable', async () => {
  const { states, closeWith } = await startLink();
  for (const reason of ['{"retryAfterMs":20000}', '{"retryAfterMs":1e9}', '{"retryAfterMs":"soon"}', 'Going away'])
    await closeWith(LINK_CLOSE.restart, reason);
  expect(states[0].reason).toMatch(/it is restarting/);
  expect(pauses.map((ms) => Math.floor(ms / 1000))).toEqual([20, 60, 0, 0]);
});

it('stays away longer each time that a copy of itself takes its place, and says so', async () => {
  const { states, closeWith } = await startLink();
  for (let times = 0; times < 8; times++) await closeWith(LINK_CLOSE.replaced);
  expect(states[0].reason).toMatch(/another runner connected as this machine/);
  for (const [index, longestMinutes] of [1, 2, 4, 8, 16, 32, 60, 60].entries()) {
    expect(pauses[index] / 60_000).toBeGreaterThanOrEqual(longestMinutes / 2);
    expect(pauses[index] / 60_000).toBeLessThanOrEqual(longestMinutes);
  }
});
