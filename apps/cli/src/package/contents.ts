import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

// These are paths in the package. An older `farhand upgrade` looks for the first two in a newer one.
export const BUILD_FILE = 'apps/cli/dist/build.json';
export const COMMAND_FILE = 'bin/farhand.js';
export const DIST = 'apps/cli/dist';
export const PTY_FOLDER = `${DIST}/node-pty`;

export type PackageFile = { name: string; content: Buffer };

export function readFiles(root: string, names: string[]): PackageFile[] {
  return names.map((name) => ({ name, content: readFileSync(join(root, name)) }));
}

export function idOf(files: PackageFile[]): string {
  const hash = createHash('sha256');
  for (const { name, content } of files) hash.update(`${name}\0${content.length}\0`).update(content);
  return hash.digest('hex').slice(0, 16);
}
