import { randomUUID } from 'node:crypto';
import {
  accessSync,
  closeSync,
  constants,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException | undefined)?.code ?? '');
}

export function isDiskFull(error: unknown): boolean {
  return hasCode(error, 'ENOSPC', 'EDQUOT', 'EFBIG');
}

/** Runs a write that is optional. False if the disk was full. */
export function unlessDiskFull(write: () => unknown): boolean {
  try {
    write();
    return true;
  } catch (error) {
    if (isDiskFull(error)) return false;
    throw error;
  }
}

/** Undefined if what `read` looks for does not exist. */
export function ifPresent<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

export function listFolder(path: string): string[] {
  return ifPresent(() => readdirSync(path).sort()) ?? [];
}

export function isRunnable(path: string): boolean {
  try {
    // Most are missing, and throwing an error for each would cost an idle daemon more than the checks do.
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Without this, a power cut may undo a rename. */
function flushFolder(folder: string): void {
  const descriptor = openSync(folder, 'r');
  try {
    fsyncSync(descriptor);
  } catch (error) {
    // Some network file systems cannot.
    if (!hasCode(error, 'EINVAL', 'ENOTSUP')) throw error;
  } finally {
    closeSync(descriptor);
  }
}

function publish(path: string, text: string | Buffer, mode: number, move: (from: string, to: string) => void): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    writeFileSync(draft, text, { mode, flush: true });
    move(draft, path);
    flushFolder(dirname(path));
  } finally {
    rmSync(draft, { force: true });
  }
}

/** A reader sees the old content or the new, never a part. */
export function replaceFile(path: string, text: string | Buffer, mode: number = 0o600): void {
  publish(path, text, mode, renameSync);
}

/** Writes a script unless it is already there, whole and runnable. */
export function ensureScript(path: string, text: string): void {
  if (!isRunnable(path) || readFileSync(path, 'utf8') !== text) replaceFile(path, text, 0o700);
}

/** Of several processes that race to create a file, exactly one gets true. */
export function createFile(path: string, text: string): boolean {
  try {
    publish(path, text, 0o600, linkSync);
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  }
}

/** As text, at most `length` bytes of a file from `start` on. */
export function readPart(path: string, start: number, length: number): string {
  const buffer = Buffer.allocUnsafe(length);
  const descriptor = openSync(path, 'r');
  try {
    return buffer.toString('utf8', 0, readSync(descriptor, buffer, 0, length, start));
  } finally {
    closeSync(descriptor);
  }
}
