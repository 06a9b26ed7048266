import { mkdirSync, renameSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Failure } from '@farhand/protocol';
import { unlessDiskFull } from '@farhand/runner/state';
import pino, { type Logger } from 'pino';

const MAX_LOG_BYTES = 10 * 1024 * 1024;
const ROTATION_CHECK_MS = 60_000;
/** Lines wait in memory while the disk is full, and past this are dropped. */
const MAX_UNWRITTEN_BYTES = 1024 * 1024;
const LEVELS = ['debug', 'info', 'warn', 'error', 'silent'];

export function logFile(home: string, name: 'server' | 'runner'): string {
  return join(home, 'logs', `${name}.log`);
}

/** What a daemon in the background says before its own log is open. */
export function serviceLog(home: string): string {
  return join(home, 'logs', 'service.log');
}

/** Keeps the file and one predecessor. pino-roll would number the live file too, and refuses a colon in a path. */
function rotatingFile(file: string): pino.DestinationStream {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const stream = pino.destination({ dest: file, sync: true, mode: 0o600, maxLength: MAX_UNWRITTEN_BYTES });
  let failing = false;
  stream.on('write', () => {
    failing = false;
  });
  stream.on('error', (error: Error) => {
    if (!failing) console.error(`farhand: Cannot write ${file} (${error.message}). Make room on its disk.`);
    failing = true;
  });
  setInterval(() => {
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) < MAX_LOG_BYTES) return;
    renameSync(file, `${file}.1`);
    stream.reopen();
  }, ROTATION_CHECK_MS).unref();
  return stream;
}

/** JSON lines, to a file or else to standard output. */
export function openLog(file?: string): Logger {
  const level = process.env.FARHAND_LOG_LEVEL?.trim().toLowerCase() || 'info';
  if (!LEVELS.includes(level)) {
    throw new Failure('invalid_request', `FARHAND_LOG_LEVEL is "${level}". Set it to one of ${LEVELS.join(', ')}.`);
  }
  let stream: pino.DestinationStream = process.stdout;
  if (file && !unlessDiskFull(() => (stream = rotatingFile(file)))) {
    console.error(`farhand: Cannot make ${file}, as its disk is full. The log goes to standard output.`);
  }
  return pino({ level }, stream);
}
