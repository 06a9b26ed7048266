import { Readable } from 'node:stream';
import { Failure } from '@farhand/protocol';
import type { StreamSource } from '@farhand/protocol/streams';
import { pictureTypeOf } from './facts.ts';
import { type Opened, openResolved } from './open.ts';
import { FileChanged, hasChanged, readPieces } from './read.ts';
import { resolvePath } from './resolve.ts';
import type { WorkspaceRoot } from './workspace-root.ts';

async function* readWhole(file: Opened): AsyncGenerator<Buffer> {
  yield* readPieces(file, Number(file.stats.size));
  if (await hasChanged(file)) throw new FileChanged(file.path);
}

/** A file's exact bytes. They end in an error if it changed meanwhile. */
export async function openDownload(workspace: WorkspaceRoot, named: string): Promise<StreamSource> {
  const file = await openResolved(workspace, await resolvePath(workspace, named));
  if (file.stats.isDirectory()) {
    await file.handle.close();
    throw new Failure('invalid_request', `${named || 'That'} is a folder. Give the \`path\` of a file.`);
  }
  const bytes = Readable.from(readWhole(file), { objectMode: false }).once('close', () => void file.handle.close());
  return { bytes, size: Number(file.stats.size), mediaType: pictureTypeOf(file.path) };
}
