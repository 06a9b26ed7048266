import { createHash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { MAX_TRANSCRIPT_LINE_BYTES } from '@farhand/protocol';
import { cutLongStrings } from './long-strings.ts';

const NEWLINE = 0x0a;
/** Entries carry ids and times, so this much of each end tells one file from another. */
const FINGERPRINT_BYTES = 1024;
/** Even at six bytes a character, this is more than an event or a message can hold. */
const KEPT_STRING_BYTES = 2 * 1024 * 1024;

interface LinePosition {
  offset: number;
  /** Goes up each time that the file shrinks or is replaced. */
  generation: number;
  /** A hash of both ends of what has been read. */
  fingerprint: string;
  /** The offset is inside an over-long line, which has been counted already. */
  skipping?: boolean;
}

export const START: LinePosition = { offset: 0, generation: 0, fingerprint: '' };

export interface LineOptions {
  /** A batch is the whole lines within this many bytes, or else one longer line. */
  batchBytes?: number;
  maxLineBytes?: number;
  /** Nothing more will be written, so a last line needs no newline. */
  finished?: boolean;
  /** Read as if the file ended here. */
  endOffset?: number;
}

export interface Line {
  offset: number;
  text: string;
}

export interface LineBatch {
  lines: Line[];
  position: LinePosition;
  /** Lines over the limit. */
  skipped: number;
  /** The file no longer holds what was read, so this batch starts again from its top. */
  replaced: boolean;
  /** Another read may give more without waiting for the writer. */
  more: boolean;
}

export async function readBytes(file: FileHandle, offset: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, offset);
  return buffer.subarray(0, bytesRead);
}

/** An inode would not do: a file rewritten in place keeps it, and one restored from a backup does not. */
async function fingerprintOf(file: FileHandle, offset: number): Promise<string> {
  if (offset === 0) return START.fingerprint;
  const length = Math.min(offset, FINGERPRINT_BYTES);
  const [head, tail] = await Promise.all([readBytes(file, 0, length), readBytes(file, offset - length, length)]);
  return createHash('sha256').update(head).update(tail).digest('base64url').slice(0, 16);
}

/** The offset of the first newline in a range. Nothing is kept, so a line's length costs no memory here. */
async function findNewline(file: FileHandle, from: number, to: number): Promise<number | undefined> {
  const buffer = Buffer.allocUnsafe(Math.min(Math.max(to - from, 0), 1024 * 1024));
  for (let offset = from; offset < to; offset += buffer.length) {
    const { bytesRead } = await file.read(buffer, 0, Math.min(buffer.length, to - offset), offset);
    const index = buffer.subarray(0, bytesRead).indexOf(NEWLINE);
    if (index >= 0) return offset + index;
  }
  return undefined;
}

/** The line that starts at `offset`, with no string cut. Undefined if it is over the limit. */
export async function readWholeLine(file: FileHandle, offset: number): Promise<string | undefined> {
  const { size } = await file.stat();
  const end = (await findNewline(file, offset, Math.min(size, offset + MAX_TRANSCRIPT_LINE_BYTES + 1))) ?? size;
  if (end < offset || end - offset > MAX_TRANSCRIPT_LINE_BYTES) return undefined;
  return (await readBytes(file, offset, end - offset)).toString();
}

/** `bytes` starts at `offset` in the file. Lines keep a CR or a byte order mark, if they have one. */
export function splitLines(bytes: Buffer, offset: number): Line[] {
  const lines: Line[] = [];
  for (let start = 0; start < bytes.length; ) {
    const newline = bytes.indexOf(NEWLINE, start);
    const end = newline < 0 ? bytes.length : newline;
    lines.push({ offset: offset + start, text: bytes.toString('utf8', start, end) });
    start = end + 1;
  }
  return lines;
}

interface Step {
  lines?: Line[];
  end: number;
  skipping?: boolean;
  skipped?: number;
}

async function step(file: FileHandle, from: LinePosition, size: number, options: LineOptions): Promise<Step> {
  const { batchBytes = 256 * 1024, maxLineBytes = MAX_TRANSCRIPT_LINE_BYTES, finished } = options;
  const { offset, skipping } = from;
  if (!skipping) {
    const bytes = await readBytes(file, offset, Math.min(batchBytes, maxLineBytes, Math.max(size - offset, 0)));
    const whole = bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1);
    if (whole.length > 0) return { lines: splitLines(whole, offset), end: offset + whole.length };
  }

  const horizon = Math.min(size, offset + maxLineBytes + 1);
  const newline = await findNewline(file, offset, horizon);
  const end = newline === undefined ? horizon : newline + 1;
  if (skipping) return { end, skipping: newline === undefined };
  if (newline === undefined && end - offset > maxLineBytes) return { end, skipping: true, skipped: 1 };
  if (newline === undefined && !finished) return { end: offset };
  const line = cutLongStrings(await readBytes(file, offset, end - offset), KEPT_STRING_BYTES);
  return { lines: splitLines(line, offset), end };
}

/** Reads the next batch of lines. One that is still being written is left for a later call. */
export async function readLines(file: FileHandle, from: LinePosition, options: LineOptions = {}): Promise<LineBatch> {
  const size = Math.min((await file.stat()).size, options.endOffset ?? Number.POSITIVE_INFINITY);
  const replaced = size < from.offset || (await fingerprintOf(file, from.offset)) !== from.fingerprint;
  const start = replaced ? { ...START, generation: from.generation + 1 } : from;

  const { lines = [], end, skipping, skipped = 0 } = await step(file, start, size, options);
  const position = {
    offset: end,
    generation: start.generation,
    fingerprint: end === start.offset ? start.fingerprint : await fingerprintOf(file, end),
    ...(skipping && { skipping }),
  };
  return { lines, position, skipped, replaced, more: end > start.offset && end < size };
}
