import { rmSync } from 'node:fs';
import { Failure } from '@farhand/protocol';
import { forgetPairing, readPairing, statePath } from '@farhand/runner/state';
import type { Command } from 'commander';
import { unpair } from '../client/unpair.ts';
import { stopDaemon } from '../daemon/stop.ts';
import { openHome } from '../home.ts';
import { readUpRecord } from '../server/up-record.ts';
import { serviceOf } from '../service/installed.ts';
import { sessionCount } from '../terminal/print.ts';

/** The secrets leave this machine even if the server cannot be told. */
async function logout(): Promise<void> {
  const home = openHome();
  const pairing = readPairing(home);
  if (!pairing) return console.log('This machine is not signed in.');
  if (pairing.runnerId === readUpRecord(home)?.runnerId) {
    throw new Failure('conflict', 'This machine is signed in to its own `farhand up`. Stop that instead.');
  }
  const { runnerStatus } = await import('@farhand/runner');
  const { length: running } = (await runnerStatus(home)).sessions;
  if (running > 0) {
    const remedy = 'End them with `farhand runner stop-sessions` first.';
    throw new Failure('conflict', `Signing out would cut ${sessionCount(running)} off from the server. ${remedy}`);
  }

  serviceOf(home).uninstall();
  await stopDaemon(home);
  const isRevoked = await unpair(pairing);
  const token =
    isRevoked && pairing.ownTokenId
      ? 'Its token is revoked, with the browsers and tokens that came from it. One given with --token works until you revoke it.'
      : 'Its token is forgotten here. If the console still lists it, it works until you revoke it there.';
  forgetPairing(home);
  rmSync(statePath(home, 'link.json'), { force: true });
  console.log(`Signed out of ${pairing.url}. ${token}`);
}

export function logoutCommand(program: Command): void {
  program.command('logout').description("revoke this machine's runner, and forget its secrets").action(logout);
}
