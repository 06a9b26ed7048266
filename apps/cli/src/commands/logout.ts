import { rmSync } from 'node:fs';
import { Failure, Runner } from '@farhand/protocol';
import { type Pairing, readPairing, statePath } from '@farhand/runner/state';
import type { Command } from 'commander';
import { z } from 'zod';
import { Client } from '../client/client.ts';
import { stopDaemon } from '../daemon/stop.ts';
import { openHome } from '../home.ts';
import { serviceOf } from '../service/installed.ts';
import { oneLine, sessionCount } from '../terminal/print.ts';
import { readUpRecord } from '../up/record.ts';

/** Returns whether the token went too. */
async function revoke(pairing: Pairing): Promise<boolean> {
  const client = new Client(pairing);
  try {
    await client.delete(`/v1/runners/${pairing.runnerId}`, Runner);
    if (pairing.ownTokenId) await client.delete(`/v1/tokens/${pairing.ownTokenId}`, z.unknown());
    return pairing.ownTokenId !== undefined;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    console.error(oneLine(`The server was not told, so revoke ${pairing.name} in the console. ${error.message}`));
    return false;
  }
}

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
  const token = (await revoke(pairing))
    ? 'Its token is revoked, which signs out any browser that `farhand link` signed in from here.'
    : 'The token is forgotten here, and works until you revoke it in the console.';
  for (const entry of ['pairing.json', 'link.json'] as const) rmSync(statePath(home, entry), { force: true });
  console.log(`Signed out of ${pairing.url}. ${token}`);
}

export function logoutCommand(program: Command): void {
  program.command('logout').description("revoke this machine's runner, and forget its secrets").action(logout);
}
