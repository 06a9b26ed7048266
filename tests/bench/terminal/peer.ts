import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Env } from '../../support/cli.ts';
import { until } from '../../support/wait.ts';
import type { Client } from './client.ts';

/** Another way to a remote shell. One that cannot run here says why, and how to get it. */
export type Peer =
  { open(args?: string[]): Promise<Client>; close(): Promise<unknown>; missing?: undefined } | { missing: string };

/** The size of a new Farhand session. */
export const SIZE = { columns: 120, rows: 32 };

export function findProgram(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

/** Resolves once the program's log says that it listens. */
export async function startListener(file: string, args: string[], env: Env): Promise<ChildProcess> {
  const child = spawn(file, args, { env, cwd: env.HOME, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  child.stderr.on('data', (text) => {
    log += text;
  });
  await until(`${file} to listen`, () => {
    if (child.exitCode !== null) throw new Error(`${file} exited: ${log}`);
    return /listening on/i.test(log);
  });
  return child;
}

export async function end(child: ChildProcess): Promise<void> {
  if (child.kill()) await once(child, 'exit');
}
