import { open } from 'node:fs/promises';
import { Failure, type RecordedPictureTarget } from '@farhand/protocol';
import type { SessionRegistry } from '../sessions/registry.ts';
import { ifPresent } from '../transcripts/files.ts';
import { parseEntry } from '../transcripts/json.ts';
import { readWholeLine } from '../transcripts/lines.ts';
import { fileKeyOf, type PicturePlace, parsePictureRef, pictureIn } from '../transcripts/pictures.ts';
import { transcriptFilesOf } from './transcript-files.ts';

async function readAt(path: string, place: PicturePlace): Promise<Buffer | undefined> {
  const file = await ifPresent(open(path));
  const line = await (file && readWholeLine(file, place.offset).finally(() => file.close()));
  const entry = line && parseEntry(line);
  return entry ? pictureIn(entry, place) : undefined;
}

/** The picture as the agent saw it. Only one line is read, however long the transcript is. */
export async function readRecorded(registry: SessionRegistry, target: RecordedPictureTarget): Promise<Buffer> {
  const place = parsePictureRef(target.ref);
  if (!place) throw new Failure('invalid_request', "That names no picture. Give one of an event's `pictures`.");
  for await (const file of transcriptFilesOf(registry, target)) {
    const picture = fileKeyOf(file) === place.fileKey && (await readAt(file, place));
    if (picture) return picture;
  }
  throw new Failure('not_found', 'The machine no longer has this picture. Its transcript was deleted or rewritten.');
}
