import { rmSync } from 'node:fs';
import { Failure, Runner } from '@farhand/protocol';
import { readPairing, statePath } from '@farhand/runner/state';
import type { Command } from 'commander';
import { Client } from '../client/client.ts';
import { stopDaemon } from '../daemon/stop.ts';
import { openHome } from '../home.ts';
import { serviceOf } from '../service/installed.ts';
import { oneLine, sessionCount } from '../terminal/print.ts';
import { readUpRecord } from '../up/record.ts';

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
  try {
    await new Client(pairing).delete(`/v1/runners/${pairing.runnerId}`, Runner);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    console.error(oneLine(`The server was not told, so revoke ${pairing.name} in the console. ${error.message}`));
  }
  for (const entry of ['pairing.json', 'link.json'] as const) rmSync(statePath(home, entry), { force: true });
  console.log(
    `Signed out of ${pairing.url}. The token is forgotten here, and works until you revoke it in the console.`,
  );
}

export function logoutCommand(program: Command): void {
  program.command('logout').description("revoke this machine's runner, and forget its secrets").action(logout);
}
