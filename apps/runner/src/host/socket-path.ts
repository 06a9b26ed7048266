import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';

/** A socket's path holds about 100 bytes, and a longer one is cut silently, so it cannot be under the home. */
export function socketPath(sessionFolder: string): string {
  const name = createHash('sha256').update(sessionFolder).digest('hex').slice(0, 24);
  return `/tmp/farhand-${process.getuid?.()}/${name}.sock`;
}

/** Whoever can reach a host's socket can type into it, so its folder must be this user's alone. */
export function secureSocketFolder(socket: string): void {
  const folder = dirname(socket);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const found = lstatSync(folder);
  if (found.isDirectory() && found.uid === process.getuid?.() && (found.mode & 0o077) === 0) return;
  throw new Error(`${folder} is not a folder of this user's alone. Remove it, and Farhand makes it again.`);
}
