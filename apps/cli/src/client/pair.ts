import { createHash, randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { Failure, type LoggedIn, type MachineLogin, type Me } from '@farhand/protocol';
import { type Pairing, readPairing, readSettings, replaceFile, savePairing, statePath } from '@farhand/runner/state';
import { z } from 'zod';
import type { Client } from './client.ts';

/** Makes the one request that pairs a machine and gives it its token. */
export type LogIn = (machine: MachineLogin) => Promise<LoggedIn>;

const NextSecret = z.object({ url: z.string(), secret: z.string() });

/** Whose token this is, or undefined if the server does not accept it. */
export async function whoIs(client: Client): Promise<Me | undefined> {
  try {
    return await client.call('GET /v1/me');
  } catch (error) {
    if (error instanceof Failure && error.code === 'unauthorized') return undefined;
    throw error;
  }
}

export function withToken(client: Client): LogIn {
  return (machine) => client.call('POST /v1/logins', { body: machine });
}

function hashOf(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

/** It is saved before it is used. If this login is killed, the next one takes over whatever it made. */
function nextSecret(file: string, url: string): string {
  const saved = readSettings(file, NextSecret, 'Delete it, then log in again.');
  if (saved?.url === url) return saved.secret;
  const secret = `fhr_${randomBytes(32).toString('base64url')}`;
  replaceFile(file, JSON.stringify({ url, secret }));
  return secret;
}

/**
 * Logs this home in, and saves its pairing. It keeps its runner if that is still this person's on this server, at
 * whatever address. With `keepOnly` it fails as a `conflict` otherwise. With no `name`, a new runner has the host's.
 */
export async function pair(
  home: string,
  { url, name, keepOnly }: { url: string; name?: string; keepOnly?: boolean },
  logIn: LogIn,
): Promise<LoggedIn> {
  const before = readPairing(home);
  const nextFile = `${statePath(home, 'pairing.json')}.next`;
  const next = nextSecret(nextFile, url);
  const loggedIn = await logIn({
    name: name ?? hostname(),
    naming: name === undefined ? 'default' : 'chosen',
    secretHash: keepOnly ? undefined : hashOf(next),
    previousSecretHash: before && hashOf(before.secret),
  });
  const secret = before?.runnerId === loggedIn.runnerId ? before.secret : next;
  savePairing(home, { ...loggedIn, url, secret, ownTokenId: loggedIn.tokenId } satisfies Pairing);
  rmSync(nextFile, { force: true });
  return loggedIn;
}
