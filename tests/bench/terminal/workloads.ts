import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../measure.ts';
import type { Client } from './client.ts';
import { MB } from './usage.ts';

const KEYS = 100;
/** Long enough that every process on the path has gone back to sleep, as it has between a person's keys. */
const KEY_GAP_MS = 10;
export const OUTPUT_MB = 100;
const FILE_MB = 10;
const FILES = OUTPUT_MB / FILE_MB;
const FLOOD_BEFORE_INTERRUPT_MS = 1000;
/** A program that has not got through one more file in this long is blocked. */
const BLOCKED_MS = 1500;

/** One line of each kind of output, by its number. */
const LINES = {
  /** As from a build or a test run: lines of 40 to 130 characters, one in four with colour and a tick. */
  log: (n: number) =>
    `${n % 4 ? 'compiling' : '\x1b[32m✓\x1b[0m passed'} src/module-${n % 977}/file-${n}.ts ${'step '.repeat(n % 19)}${n % 89} ms\n`,
  /** As from a full-screen program: each row is addressed, coloured and erased, and nothing scrolls. */
  redraw: (n: number) => `\x1b[${(n % 30) + 1};1H\x1b[3${n % 8}m${n}\x1b[0m ${'cell '.repeat(n % 19)}\x1b[K`,
};
export type Output = keyof typeof LINES;

export function writeOutput(dir: string, kind: Output): string {
  const lines: string[] = [];
  for (let bytes = 0; bytes < FILE_MB * MB; bytes += Buffer.byteLength(lines[lines.length - 1])) {
    lines.push(LINES[kind](lines.length));
  }
  writeFileSync(join(dir, kind), lines.join(''));
  return join(dir, kind);
}

/** From now on a program, and not the terminal's driver, sends each key back. */
export async function startEcho(client: Client): Promise<Client> {
  await client.time('stty raw -echo; echo raw$((1 + 1)); cat\r', 'raw2');
  return client;
}

export async function echoMs(client: Client, keys = KEYS, gapMs = KEY_GAP_MS): Promise<number> {
  const times = [];
  while (times.length < keys) {
    times.push(await client.time('k', 'k'));
    if (gapMs) await sleep(gapMs);
  }
  return median(times);
}

/** From Enter until the viewer has the text that follows the output. */
export async function outputMbPerSecond(client: Client, file: string): Promise<number> {
  const ms = await client.time(`cat ${`${file} `.repeat(FILES)}; echo done$((1 + 1))\r`, 'done2');
  return OUTPUT_MB / (ms / 1000);
}

/** The flood is one process, so that Ctrl-C always ends it. Only the prompt after it says `calm2`. */
export async function startFlood(client: Client, file: string): Promise<void> {
  await client.time(`PS1=calm$((1 + 1)); cat $(yes ${file} | head -n 1000)\r`, 'compiling');
}

export const interruptFlood = (client: Client) => client.time('\x03', 'calm2');

/** From Ctrl-C until a reader of 1 MB/s has come to the prompt. */
export async function interruptMs(client: Client, file: string): Promise<number> {
  client.slowTo(MB);
  await startFlood(client, file);
  await sleep(FLOOD_BEFORE_INTERRUPT_MS);
  return interruptFlood(client);
}

/** Whether a program gets to the end of its output while its viewer reads nothing. `sample` is called throughout. */
export async function outrunsStall(client: Client, file: string, sample = () => {}): Promise<boolean> {
  const progress = `${file}.progress`;
  writeFileSync(progress, '');
  client.stall();
  client.type(`for n in $(seq ${FILES}); do cat ${file} && printf . >> ${progress}; done\r`);
  for (let done = 0, movedAt = performance.now(); done < FILES; await sleep(10)) {
    sample();
    const { length } = readFileSync(progress);
    if (length > done) [done, movedAt] = [length, performance.now()];
    if (performance.now() - movedAt > BLOCKED_MS) return false;
  }
  return true;
}
