import { readFile, stat } from 'node:fs/promises';
import { Failure, MAX_TRANSCRIPT_LINE_BYTES } from '@farhand/protocol';
import { BUILT_IN } from '../engines/catalog.ts';
import { ifPresent, readHead } from '../transcripts/files.ts';
import type { TranscriptFormat } from '../transcripts/format.ts';
import { type Json, parseEntry } from '../transcripts/json.ts';

const RECORDS = BUILT_IN.flatMap(({ label, record }) =>
  record?.usualFolder ? { label, format: record.format, usualFolder: record.usualFolder } : [],
);
const REMEDY = `Give a file from ${oneOf(RECORDS.map(({ usualFolder }) => usualFolder))}.`;

function oneOf(names: string[]): string {
  return `${names.slice(0, -1).join(', ')} or ${names.at(-1)}`;
}

export interface Detected {
  format: TranscriptFormat;
  /** The whole file, where it is one JSON document over many lines, as older versions of some engines wrote. */
  document?: Json;
}

function formatOf(entry: Json): TranscriptFormat | undefined {
  return RECORDS.find(({ format }) => format.recognises(entry))?.format;
}

async function inspect(file: string): Promise<Detected> {
  const refuse = (cause: string): Failure => new Failure('invalid_request', `${file} ${cause}. ${REMEDY}`);
  const stats = await ifPresent(stat(file));
  if (!stats) throw new Failure('not_found', `${file} does not exist. ${REMEDY}`);
  if (!stats.isFile()) throw refuse(stats.isDirectory() ? 'is a folder' : 'is not a regular file');
  if (stats.size === 0) throw refuse('is empty');

  const format = await readHead(file, formatOf);
  if (format) return { format };

  const foreign = `is not a transcript of ${oneOf(RECORDS.map(({ label }) => label))}`;
  if (stats.size > MAX_TRANSCRIPT_LINE_BYTES) {
    throw refuse(`${foreign}, or is one JSON document over the limit of ${MAX_TRANSCRIPT_LINE_BYTES / 2 ** 20} MiB`);
  }
  const document = parseEntry(await readFile(file, 'utf8'));
  const documentFormat = document && formatOf(document);
  if (!documentFormat) throw refuse(foreign);
  return { format: documentFormat, document };
}

/** Tells the engine from a file's content, never from its name. */
export function detectTranscript(file: string): Promise<Detected> {
  return inspect(file).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EACCES') throw error;
    throw new Failure('forbidden', `${file} cannot be read: permission denied. Run this as its owner.`, {
      cause: error,
    });
  });
}
