import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { describe, it } from 'vitest';
import { systemBinDirs } from '../../../packages/db/src/embedded/binaries.ts';
import type { Env } from '../../support/cli.ts';

export const CHECKOUT = resolve(fileURLToPath(new URL('../../..', import.meta.url)));
export const TOOLS = join(CHECKOUT, '.tools/bin');
export const INSTALL_TOOLS = 'micromamba create -y -p "$PWD/.tools" -c conda-forge nodejs=24 docker-compose caddy gh';

/** The PATH's Postgres clients, or those of the server that an embedded cluster would use. */
export const POSTGRES_BIN = systemBinDirs().find((dir) =>
  ['initdb', 'pg_dump'].every((name) => existsSync(join(dir, name))),
);

export function findProgram(name: string): string | undefined {
  const folders = [TOOLS, ...(process.env.PATH ?? '').split(delimiter)];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

export function describeIf(possible: unknown, name: string, remedy: string, suite: () => void): void {
  if (possible) return void describe(name, suite);
  const why = `${name}: skipped, since a program is missing. ${remedy}`;
  console.warn(why);
  it.skip(why, () => {});
}

/** The standard output of a program that must succeed. */
export async function run([file, ...args]: string[], options: { cwd?: string; env: Env }): Promise<string> {
  return (await promisify(execFile)(file, args, { ...options, maxBuffer: 64 * 1024 * 1024 })).stdout;
}
