import { readFileSync, rmSync } from 'node:fs';
import { ifPresent, ifRoom, replaceFile } from '../os/files.ts';

// A file that nothing could make again, such as a secret, has a copy beside it from which it is repaired.

const spareOf = (path: string): string => `${path}.spare`;
const read = (path: string): string | undefined => ifPresent(() => readFileSync(path, 'utf8'));

export function writeWithSpare(path: string, text: string): void {
  replaceFile(spareOf(path), text);
  replaceFile(path, text);
}

export function removeWithSpare(path: string): void {
  for (const file of [spareOf(path), path]) rmSync(file, { force: true });
}

/** Repairs either of the two from the other. If both are damaged, it returns the damaged text. */
export function readWithSpare(path: string, isValid: (text: string) => boolean = () => true): string | undefined {
  const [text, spare] = [read(path), read(spareOf(path))];
  if (text === spare) return text;
  if (text === undefined) return void rmSync(spareOf(path), { force: true });
  const isWhole = (copy: string): boolean => copy !== '' && !copy.includes('\0') && isValid(copy);
  if (spare !== undefined && isWhole(spare) && (!isWhole(text) || spare.startsWith(text))) {
    ifRoom(() => replaceFile(path, spare));
    return spare;
  }
  if (isWhole(text)) ifRoom(() => replaceFile(spareOf(path), text));
  return text;
}
