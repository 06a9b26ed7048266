import { readFile, stat } from 'node:fs/promises';
import { Failure, MAX_TRANSCRIPT_LINE_BYTES } from '@farhand/protocol';
import { claudeTranscript } from '../engines/claude/transcript.ts';
import { codexTranscript } from '../engines/codex/transcript.ts';
import { geminiTranscript } from '../engines/gemini/transcript.ts';
import { ifPresent, readHead } from './files.ts';
import type { TranscriptFormat } from './format.ts';
import { type Json, parseEntry } from './json.ts';

const FORMATS: TranscriptFormat[] = [claudeTranscript, codexTranscript, geminiTranscript];
const REMEDY = 'Give a file from ~/.claude/projects, ~/.codex/sessions or ~/.gemini/tmp.';

export interface Detected {
  format: TranscriptFormat;
  /** The whole file, where it is one JSON document over many lines, as older Gemini CLI versions wrote. */
  document?: Json;
}

function formatOf(entry: Json): TranscriptFormat | undefined {
  return FORMATS.find((format) => format.recognises(entry));
}

async function inspect(file: string): Promise<Detected> {
  const refuse = (cause: string): Failure => new Failure('invalid_request', `${file} ${cause}. ${REMEDY}`);
  const stats = await ifPresent(stat(file));
  if (!stats) throw new Failure('not_found', `${file} does not exist. ${REMEDY}`);
  if (!stats.isFile()) throw refuse(stats.isDirectory() ? 'is a folder' : 'is not a regular file');
  if (stats.size === 0) throw refuse('is empty');

  const format = await readHead(file, formatOf);
  if (format) return { format };

  const foreign = 'is not a transcript of Claude Code, Codex or Gemini CLI';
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
