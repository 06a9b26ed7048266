import { readFileSync, rmSync } from 'node:fs';
import { ifPresent, replaceFile, unlessDiskFull } from '../os/files.ts';

// A file that could not be made again, such as a secret, has a backup beside it, from which it is repaired.

const backupOf = (path: string): string => `${path}.spare`;
const read = (path: string): string | undefined => ifPresent(() => readFileSync(path, 'utf8'));

export function writeWithBackup(path: string, text: string): void {
  replaceFile(backupOf(path), text);
  replaceFile(path, text);
}

export function removeWithBackup(path: string): void {
  for (const file of [backupOf(path), path]) rmSync(file, { force: true });
}

/** Repairs either of the two from the other. If both are damaged, it returns the damaged text. */
export function readWithBackup(path: string, isValid: (text: string) => boolean = () => true): string | undefined {
  const [text, backup] = [read(path), read(backupOf(path))];
  if (text === backup) return text;
  if (text === undefined) return void rmSync(backupOf(path), { force: true });
  const isWhole = (copy: string): boolean => copy !== '' && !copy.includes('\0') && isValid(copy);
  if (backup !== undefined && isWhole(backup) && (!isWhole(text) || backup.startsWith(text))) {
    unlessDiskFull(() => replaceFile(path, backup));
    return backup;
  }
  if (isWhole(text)) unlessDiskFull(() => replaceFile(backupOf(path), text));
  return text;
}
