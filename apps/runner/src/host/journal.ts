import { appendFileSync, closeSync, openSync, readSync, statSync, truncateSync } from 'node:fs';
import { createFile, ifPresent } from '../os/files.ts';
import type { JournalBody, JournalEntry } from './contract.ts';

/** More than the longest entry: a message and what was typed for it, escaped as JSON. */
const READ_BYTES = 4 * 1024 * 1024;
const MAX_LINES = 1000;
const NEWLINE = 10;

export interface JournalLine {
  entry: JournalEntry | { type: 'unreadable' };
  offset: number;
  /** The offset of the next line. */
  end: number;
}

function line(body: object, at: number = Date.now()): string {
  return `${JSON.stringify({ ...body, at })}\n`;
}

function parseLine(text: string): JournalLine['entry'] {
  try {
    const entry = JSON.parse(text);
    if (typeof entry?.type === 'string') return entry;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  return { type: 'unreadable' };
}

/** Undefined until the journal has begun. */
export function journalSize(path: string): number | undefined {
  return ifPresent(() => statSync(path).size);
}

/** False if the journal exists. This decides between a slow host and a daemon that gave up on it. */
export function startJournal(path: string, first: JournalBody): boolean {
  return createFile(path, line(first));
}

/** A failed write, as on a full disk, leaves no part of its line behind. Returns the line's length in bytes. */
export function appendJournal(path: string, body: object, at?: number): number {
  const [{ size }, text] = [statSync(path), line(body, at)];
  try {
    appendFileSync(path, text, { flush: true });
    return Buffer.byteLength(text);
  } catch (error) {
    truncateSync(path, size);
    throw error;
  }
}

/** The whole lines from `offset` on, as many as one bounded read holds. */
export function readJournal(path: string, offset: number, limit: number = MAX_LINES): JournalLine[] {
  const size = journalSize(path) ?? 0;
  if (size <= offset) return [];
  const buffer = Buffer.allocUnsafe(Math.min(size - offset, READ_BYTES));
  const file = openSync(path, 'r');
  let bytes: Buffer;
  try {
    bytes = buffer.subarray(0, readSync(file, buffer, 0, buffer.length, offset));
  } finally {
    closeSync(file);
  }
  const lines: JournalLine[] = [];
  for (let from = 0, to = bytes.indexOf(NEWLINE); to !== -1; from = to + 1, to = bytes.indexOf(NEWLINE, from)) {
    lines.push({ entry: parseLine(bytes.toString('utf8', from, to)), offset: offset + from, end: offset + to + 1 });
    if (lines.length === limit) break;
  }
  return lines;
}
