import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { asOperator } from '@farhand/api';
import { Failure } from '@farhand/protocol';
import { type Pairing, readPairing, savePairing } from '@farhand/runner/state';
import { Client } from '../client/client.ts';
import { pair, whoIs, withToken } from '../client/pair.ts';
import { stopDaemon } from '../daemon/stop.ts';
import { MIGRATIONS_DIR } from '../install.ts';
import { serverPath } from '../server/files.ts';
import type { Serving } from '../server/serve.ts';
import { readUpRecord, saveUpRecord } from '../server/up-record.ts';

function pairedElsewhere(home: string, { url }: Pairing): Failure {
  const remedy = 'Run `farhand runner` to use that server, or set FARHAND_HOME to another folder for `farhand up`.';
  return new Failure('conflict', `${home} is paired with ${url}. ${remedy}`);
}

/** A home that has a database and has lost its record is judged by `enrol`, which can ask that database. */
export function refuseForeignPairing(home: string): void {
  const pairing = readPairing(home);
  const record = readUpRecord(home);
  const own = [record?.runnerId, record?.previousRunnerId];
  if (!pairing || own.includes(pairing.runnerId) || pairing.token === record?.token) return;
  if (record || !existsSync(serverPath(home, 'postgres'))) throw pairedElsewhere(home, pairing);
}

function ownerEmail(): string {
  return `${userInfo().username.replace(/[^a-z0-9]+/gi, '-')}@localhost.localdomain`.toLowerCase();
}

async function ownerToken({ localUrl, databaseUrl }: Serving, known: string | undefined): Promise<string> {
  if (known && (await whoIs(new Client({ url: localUrl, token: known })))) return known;
  const enrolled = asOperator(databaseUrl, MIGRATIONS_DIR, (operator) => operator.enrolOwner('Personal', ownerEmail()));
  return (await enrolled).token;
}

/** Makes the org and pairs this machine on the first start; later ones only follow the server's address. */
export async function enrol(home: string, serving: Serving, previewUrl?: string): Promise<Client> {
  const record = readUpRecord(home);
  const before = readPairing(home);
  if (before && !record) {
    const me = await whoIs(new Client({ url: serving.localUrl, token: before.token }));
    if (me?.user.email !== ownerEmail()) throw pairedElsewhere(home, before);
  }
  const client = new Client({ url: serving.localUrl, token: await ownerToken(serving, record?.token) });
  const { url, token } = client;
  const remember = (runnerId?: string): void =>
    saveUpRecord(home, { token, runnerId, previousRunnerId: before?.runnerId, pid: process.pid, url, previewUrl });

  // The owner's token stays with the server. The machine has its own, so that revoking it means what it does elsewhere.
  if (before?.ownTokenId && (await whoIs(new Client({ url, token: before.token })))) {
    remember(before.runnerId);
    savePairing(home, { ...before, url });
  } else {
    // Its pairing is lost, so it could never connect again. The new one takes its place on the lists.
    const lost = !before && (await client.list('GET /v1/runners')).find(({ id }) => id === record?.runnerId);
    if (lost) await client.call('DELETE /v1/runners/{id}', { id: lost.id });
    await pair(home, { url }, async (machine) => {
      const loggedIn = await withToken(client)(machine);
      remember(loggedIn.runnerId);
      return loggedIn;
    });
  }
  // A daemon that was started by hand would go on dialling with the old details.
  if (before?.url !== url || before.runnerId !== readPairing(home)?.runnerId) await stopDaemon(home);
  return client;
}
