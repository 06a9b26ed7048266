import { Readable } from 'node:stream';
import { Failure, MAX_PICTURE_BYTES, type PictureTarget } from '@farhand/protocol';
import type { StreamSource } from '@farhand/protocol/streams';
import pLimit from 'p-limit';
import type { SessionRegistry } from '../sessions/registry.ts';
import { readAttached } from './attached.ts';
import { readChanged } from './changed.ts';
import { sniffPictureType } from './media-type.ts';
import { readRecorded } from './recorded.ts';
import { noPicture } from './refusals.ts';

const PIECE_BYTES = 64 * 1024;
/** A picture is checked whole, and so is in memory until its reader has it. */
const MAX_HELD_BYTES = 4 * MAX_PICTURE_BYTES;

/** Changed pictures wait for git, and so have a queue of their own. */
const [fromFiles, fromGit] = [pLimit(2), pLimit(2)];
let heldBytes = 0;

function read(registry: SessionRegistry, target: PictureTarget): Promise<Buffer> {
  switch (target.kind) {
    case 'picture.recorded':
      return fromFiles(readRecorded, registry, target);
    case 'picture.attached':
      return fromFiles(readAttached, registry, target);
    case 'picture.changed':
      return fromGit(readChanged, registry, target);
  }
}

function* piecesOf(picture: Buffer): Generator<Buffer> {
  for (let at = 0; at < picture.length; at += PIECE_BYTES) yield picture.subarray(at, at + PIECE_BYTES);
}

export async function openPicture(registry: SessionRegistry, target: PictureTarget): Promise<StreamSource> {
  const picture = await read(registry, target);
  const [size, mediaType] = [picture.length, await sniffPictureType(picture)];
  if (!mediaType) throw noPicture();
  if (heldBytes + size > MAX_HELD_BYTES)
    throw new Failure('busy', 'The machine is sending many large pictures. Try again in a moment.');
  heldBytes += size;
  const bytes = Readable.from(piecesOf(picture), { objectMode: false }).once('close', () => {
    heldBytes -= size;
  });
  return { bytes, size, mediaType };
}
