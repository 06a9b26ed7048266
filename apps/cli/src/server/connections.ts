import { createHash } from 'node:crypto';
import { readJson, replaceFile, unlessDiskFull } from '@farhand/runner/state';
import { z } from 'zod';
import { serverPath } from './files.ts';

// These names usually belong to the app that an agent works on. Only their values show when they are the server's.
const NAMES = ['DATABASE_URL', 'REDIS_URL'];

function digest(value = ''): string {
  return createHash('sha256').update(value.trim()).digest('hex');
}

/** Records hashes of the connection strings that this home's server uses. */
export function noteServerConnections(home: string): void {
  const hashes = NAMES.filter((name) => process.env[name]?.trim()).map((name) => digest(process.env[name]));
  unlessDiskFull(() => replaceFile(serverPath(home, 'connections.json'), JSON.stringify(hashes)));
}

/** This process's variables, less those that would let an agent into the server's database. */
export function withoutServerConnections(home: string): NodeJS.ProcessEnv {
  const hashes = readJson(serverPath(home, 'connections.json'), z.array(z.string())) ?? [];
  const isServers = ([name, value]: [string, string | undefined]): boolean =>
    NAMES.includes(name) && hashes.includes(digest(value));
  return Object.fromEntries(Object.entries(process.env).filter((variable) => !isServers(variable)));
}
