import { Readable } from 'node:stream';
import { crc32 } from 'node:zlib';
import { Failure } from '@farhand/protocol';
import type { StreamSource } from '@farhand/protocol/streams';
import { pictureTypeOf } from './facts.ts';
import { type Opened, openResolved } from './open.ts';
import { FileChanged, hasChanged, readPieces } from './read.ts';
import { resolvePath } from './resolve.ts';
import type { WorkspaceRoot } from './workspace-root.ts';

async function checksumOf(file: Opened, length: number): Promise<number> {
  let checksum = 0;
  for await (const piece of readPieces(file, length)) checksum = crc32(piece, checksum);
  return checksum;
}

/** A log never holds still, so text may grow if its start stays as it was read. Half an archive would be of no use. */
async function* readWhole(file: Opened): AsyncGenerator<Buffer> {
  const size = Number(file.stats.size);
  let [isText, checksum] = [true, 0];
  for await (const piece of readPieces(file, size)) {
    isText &&= !piece.includes(0);
    if (isText) checksum = crc32(piece, checksum);
    yield piece;
  }
  if ((await hasChanged(file)) && !(isText && checksum === (await checksumOf(file, size))))
    throw new FileChanged(file.path);
}

/** A file's exact bytes, as it was when it was opened. They end in an error if that cannot be had. */
export async function openDownload(workspace: WorkspaceRoot, named: string): Promise<StreamSource> {
  const file = await openResolved(workspace, await resolvePath(workspace, named));
  if (file.stats.isDirectory()) {
    await file.handle.close();
    throw new Failure('invalid_request', `${named || 'That'} is a folder. Give the \`path\` of a file.`);
  }
  const bytes = Readable.from(readWhole(file), { objectMode: false }).once('close', () => void file.handle.close());
  return { bytes, size: Number(file.stats.size), mediaType: pictureTypeOf(file.path) };
}
