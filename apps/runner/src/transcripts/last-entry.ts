import { statSync } from 'node:fs';
import { ifPresent, readPart } from '../os/files.ts';
import { type Json, parseEntry } from './json.ts';

const TAIL_BYTES = 512 * 1024;

/** The last entry near the end of a transcript whose line holds `mark`. */
export function lastEntryIn(file: string | undefined, mark: string): Json | undefined {
  const tail = file && ifPresent(() => readPart(file, Math.max(0, statSync(file).size - TAIL_BYTES), TAIL_BYTES));
  return parseEntry(tail?.split('\n').findLast((line) => line.includes(mark)) ?? '');
}
