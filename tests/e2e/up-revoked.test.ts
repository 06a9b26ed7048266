import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { readUpRecord } from '../../apps/cli/src/server/up-record.ts';
import { readPairing } from '../../apps/runner/src/state/pairing.ts';
import { expectFailure } from '../support/cli.ts';
import { UpHome } from '../support/up.ts';

it('gives the machine of `farhand up` a token that ends with it, and pairs it again at the next start', async () => {
  const scratch = new UpHome();
  onTestFinished(() => scratch.close());
  const first = await scratch.up();
  const { runnerId } = readPairing(scratch.home);
  await first.api.call('DELETE /v1/runners/{id}', { id: runnerId });
  expectFailure(await scratch.cli(['link']), /revoked/);
  await first.process.stop();

  const second = await scratch.up();
  const [runner, ...others] = await second.api.list('GET /v1/runners');
  expect([runner.connectivity, others]).toEqual(['online', []]);

  // The runner's own advice after a revoke is to log in, and the next start must accept that pairing.
  await second.api.call('DELETE /v1/runners/{id}', { id: runner.id });
  await second.process.waitFor(/The runner has stopped/);
  const { token } = readUpRecord(scratch.home);
  expect((await scratch.cli(['login', second.api.url, '--token', token])).code).toBe(0);
  await second.process.stop();

  // As 0.1 left it, with the owner's token in the pairing.
  const old = { ...readPairing(scratch.home), token, ownTokenId: undefined };
  writeFileSync(join(scratch.home, 'runner/pairing.json'), JSON.stringify(old));
  const third = await scratch.up();
  expect(third.api.token).not.toBe(token);
  expect(await third.api.list('GET /v1/runners')).toMatchObject([{ id: old.runnerId }]);
  expect(await third.api.list('GET /v1/tokens')).toHaveLength(2);
});
