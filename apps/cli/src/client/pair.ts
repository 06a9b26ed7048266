import { hostname } from 'node:os';
import { Failure, Me, Runner, RunnerCredential } from '@farhand/protocol';
import type { Pairing } from '@farhand/runner/state';
import { Client } from './client.ts';

/** Whose token this is, or undefined if the server does not accept it. */
export async function whoIs(client: Client): Promise<Me | undefined> {
  try {
    return await client.get('/v1/me', Me);
  } catch (error) {
    if (error instanceof Failure && error.code === 'unauthorized') return undefined;
    throw error;
  }
}

/** The pairing brought up to date, if its runner is still this person's on this server, at whatever address. */
export async function keptPairing(client: Client, me: Me, before: Pairing | undefined): Promise<Pairing | undefined> {
  if (!before) return undefined;
  const runner = (await client.list('/v1/runners', Runner)).find(({ id }) => id === before.runnerId);
  if (!runner || runner.connectivity === 'revoked') return undefined;
  const owner = await whoIs(new Client({ url: client.url, token: before.token }));
  return owner && owner.user.id !== me.user.id ? undefined : { ...before, url: client.url, token: client.token };
}

export async function newPairing(client: Client, name = hostname()): Promise<Pairing> {
  const credential = await client.post('/v1/runners', RunnerCredential, { name });
  return { ...credential, url: client.url, token: client.token, name };
}
