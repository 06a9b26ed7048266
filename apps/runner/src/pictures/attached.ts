import { constants } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { type AttachedPictureTarget, Failure, MAX_PICTURE_BYTES } from '@farhand/protocol';
import { hasCode } from '../os/files.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import { tooLarge } from './refusals.ts';

/** What an upload is named. It cannot lead out of its folder, nor to a file that is still arriving. */
const NAME = /^[0-9a-f]{8}-[\p{L}\p{M}\p{N}._-]+$/u;
/** Opening a named pipe would otherwise wait for a writer. */
const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export async function readAttached(
  registry: SessionRegistry,
  { sessionId, name }: AttachedPictureTarget,
): Promise<Buffer> {
  if (!NAME.test(name))
    throw new Failure('invalid_request', "That is no attachment's name. Give the last part of its path.");
  const gone = new Failure('not_found', 'The machine no longer has this attachment. Attach it again.');
  const folder = registry.find(sessionId)?.files.attachments;
  if (!folder) throw gone;
  const file = await open(join(folder, name), FLAGS).catch((error: unknown) => {
    throw hasCode(error, 'ENOENT', 'ELOOP', 'ENAMETOOLONG') ? gone : error;
  });
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw gone;
    if (stats.size > MAX_PICTURE_BYTES) throw tooLarge();
    return await file.readFile();
  } finally {
    await file.close();
  }
}
