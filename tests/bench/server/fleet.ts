import { fork } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'tsdown';
import { onTestFinished } from 'vitest';
import type { Stack } from '../../support/stack.ts';
import type { Counts } from './fleet-process.ts';
import type { Identity } from './simulated-runner.ts';

/** Starts the process of the simulated runners, which all dial at once. */
export async function startFleet({ dir, url }: Stack, runners: Identity[]) {
  const outDir = join(dir, 'fleet');
  await build({
    config: false,
    entry: fileURLToPath(new URL('fleet-process.ts', import.meta.url)),
    outDir,
    dts: false,
    logLevel: 'error',
    deps: { alwaysBundle: (id) => id !== 'node-pty', neverBundle: ['node-pty'], onlyBundle: false },
  });
  const child = fork(join(outDir, 'fleet-process.mjs'), { env: {}, execArgv: [] });
  onTestFinished(() => void child.kill());
  const counts: Counts = { online: 0, connected: 0, dropped: 0, stored: 0, failures: {} };
  child.on('message', (latest) => Object.assign(counts, latest));
  child.send({ url, runners });
  return {
    counts,
    talk: (talking: string[], eventsPerSecond: number, total: number) =>
      child.send({ talking, eventsPerSecond, total }),
  };
}
