import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '@farhand/protocol';
import { versionOf } from './facts.ts';
import type { Opened } from './open.ts';

const PIECE_BYTES = 256 * 1024;
/** A file's times move in ticks of the kernel's clock, so a second write within one tick leaves no trace. */
const CLOCK_TICK_MS = 20;

export class FileChanged extends Failure {
  constructor(path: string) {
    super('busy', `${path} changed while it was read. Try again when nothing writes to it, or copy it first.`);
  }
}

/** The first `length` bytes, which the file had when it was opened. */
export async function* readPieces({ handle, stats, path }: Opened, length: number): AsyncGenerator<Buffer> {
  if (Math.abs(Date.now() - Number(stats.ctimeMs)) < CLOCK_TICK_MS) await sleep(CLOCK_TICK_MS);
  for (let position = 0; position < length; ) {
    const piece = Buffer.allocUnsafe(Math.min(PIECE_BYTES, length - position));
    const { bytesRead } = await handle.read(piece, 0, piece.length, position);
    if (bytesRead === 0) throw new FileChanged(path);
    position += bytesRead;
    yield piece.subarray(0, bytesRead);
  }
}

export async function hasChanged({ handle, stats }: Opened): Promise<boolean> {
  return versionOf(await handle.stat({ bigint: true })) !== versionOf(stats);
}
