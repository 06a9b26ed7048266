import { open } from 'node:fs/promises';
import { basename } from 'node:path';
import { z } from 'zod';
import { type EntryEvents, readEntry, type Source } from './entries.ts';
import { ifPresent } from './files.ts';
import { digest, parseEntry } from './json.ts';
import { type LineOptions, readLines, START } from './lines.ts';
import { pictureNamer } from './pictures.ts';

/** Where reading stands. It is all that a restart needs, and holds none of the conversation's text. */
export const TranscriptCursor = z.object({
  offset: z.int().nonnegative(),
  generation: z.int().nonnegative(),
  fingerprint: z.string(),
  skipping: z.boolean().optional(),
  state: z.record(z.string(), z.unknown()),
  at: z.string().optional(),
});
export type TranscriptCursor = z.infer<typeof TranscriptCursor>;

export interface TranscriptSource extends Source, LineOptions {
  file: string;
}

export interface TranscriptBatch extends EntryEvents {
  cursor: TranscriptCursor;
  /** Lines that were broken, over the limit or of an unknown kind. */
  skipped: number;
  /** The file shrank or was replaced, and is being read from its top. Entries with ids keep their keys. */
  replaced: boolean;
  /** Read again now; otherwise wait for the file to change. */
  more: boolean;
  /** There is no such file, as before an engine's first prompt. */
  missing: boolean;
}

/** Reads the next bounded batch. However the reading is split, and from whichever cursor, the events are the same. */
export async function readTranscript(
  source: TranscriptSource,
  from: TranscriptCursor = { ...START, state: {} },
): Promise<TranscriptBatch> {
  const file = await ifPresent(open(source.file));
  const { events, evidence, signs }: EntryEvents = { events: [], evidence: [], signs: [] };
  if (!file) return { events, evidence, signs, cursor: from, skipped: 0, replaced: false, more: false, missing: true };

  const { lines, position, ...outcome } = await readLines(file, from, source).finally(() => file.close());
  const reader = outcome.replaced ? { state: {} } : { state: structuredClone(from.state), at: from.at };
  // A session may pass through several files, whose offsets must not collide.
  const place = `${digest(basename(source.file))}:${position.generation}`;

  for (const { offset, text } of lines) {
    const entry = parseEntry(text);
    const found =
      entry && readEntry(source, entry, `${place}:${offset}`, reader, pictureNamer(entry, source.file, offset));
    if (!found && text.trim()) outcome.skipped += 1;
    for (const item of found?.signs ?? []) signs.push({ ...item, from: events.length, to: events.length + item.to });
    for (const event of found?.events ?? []) events.push(event);
    for (const item of found?.evidence ?? []) evidence.push(item);
  }
  return { events, evidence, signs, cursor: { ...position, ...reader }, ...outcome, missing: false };
}
