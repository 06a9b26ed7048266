// Runs one check and saves its result. It is a process of its own, so that a check outlives the daemon.
import { json } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import { maskSecrets } from '@farhand/protocol';
import { startChild } from '../os/child.ts';
import { replaceFile } from '../os/files.ts';
import type { CheckResult, CheckSpec } from './check-contract.ts';

const CHECK_LIMIT_MS = 30 * 60 * 1000;
/** Test runners put their failures and totals last. */
const KEPT_CHARACTERS = 6000;

async function run({ id, command, cwd, env }: CheckSpec): Promise<CheckResult> {
  for (const signal of ['SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      child.kill();
      process.exit(1);
    });
  }
  const child = startChild('/bin/sh', ['-c', `exec 2>&1\n${command}`], { cwd, env, limitMs: CHECK_LIMIT_MS });
  let tail = '';
  child.process.stdin.end();
  child.process.stdout.setEncoding('utf8').on('data', (text: string) => {
    tail = (tail + text).slice(-4 * KEPT_CHARACTERS);
  });
  try {
    const exitCode = await child.exited;
    const output = maskSecrets(stripVTControlCharacters(tail)).slice(-KEPT_CHARACTERS);
    return { id, command: maskSecrets(command), exitCode, output };
  } catch (error) {
    return { id, failure: `It did not start in ${cwd}: ${(error as Error).message}.` };
  }
}

async function main(): Promise<void> {
  const spec = (await json(process.stdin)) as CheckSpec;
  replaceFile(spec.resultFile, JSON.stringify(await run(spec)));
  // What the command left behind may hold its output open.
  process.exit(0);
}

void main();
