import { fileURLToPath } from 'node:url';
import { freePort } from '@farhand/db/embedded';
import { expect, it, onTestFinished } from 'vitest';
import { readPairing, savePairing } from '../../apps/runner/src/state/pairing.ts';
import { startTenant } from '../support/tenant.ts';

const PRELOAD = fileURLToPath(new URL('../support/slow-handshake.cjs', import.meta.url));

it('reaches a server whose IPv4 handshake takes a second and whose IPv6 address is dead', async ({ skip }) => {
  skip(process.platform !== 'linux', 'only Linux drops a SYN when a queue is full');
  const tenant = await startTenant();
  onTestFinished(() => tenant.close());
  const { machine } = tenant;
  await machine.stopRunner();
  const [pairing, port] = [readPairing(machine.home), await freePort()];
  savePairing(machine.home, { ...pairing, url: `http://localhost:${port}` });
  Object.assign(machine.env, {
    NODE_OPTIONS: `--require ${JSON.stringify(PRELOAD)}`,
    FARHAND_TEST_SLOW_FROM: String(port),
    FARHAND_TEST_SLOW_TO: new URL(pairing.url).port,
  });
  expect(await machine.cli(['ls'])).toMatchObject({ code: 0, stderr: '' });
  await machine.startRunner();
  expect(machine.logs()).not.toContain('ETIMEDOUT');
});
