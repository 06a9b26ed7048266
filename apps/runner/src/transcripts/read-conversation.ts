import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { z } from 'zod';
import { ifPresent } from './files.ts';
import type { HistoryPart } from './format.ts';
import { readTranscript, type TranscriptBatch, TranscriptCursor, type TranscriptSource } from './read.ts';

/** A cursor for each of a conversation's files, by name. */
export const ConversationCursors = z.record(z.string(), TranscriptCursor);
export type ConversationCursors = z.infer<typeof ConversationCursors>;

export interface ConversationBatch extends TranscriptBatch {
  cursors: ConversationCursors;
}

/**
 * The next bounded batch of a conversation that spans files: first what a fork inherits, then its own file,
 * then its subagents'. `more` is false only when every one of them has been read to its end.
 */
export async function readConversation(
  own: TranscriptSource,
  from: ConversationCursors = {},
  /** What it was forked from, since a fork's own file is begun only at its first prompt. */
  parent?: { file: string; size: number },
): Promise<ConversationBatch> {
  const { format, file } = own;
  const read = async (source: TranscriptSource): Promise<ConversationBatch> => {
    const batch = await readTranscript(source, from[basename(source.file)]);
    return { ...batch, cursors: batch.missing ? from : { ...from, [basename(source.file)]: batch.cursor } };
  };
  const advanced = (source: TranscriptSource, batch: TranscriptBatch): boolean =>
    batch.replaced || batch.more || batch.cursor.offset !== (from[basename(source.file)]?.offset ?? 0);

  const inherited = async (): Promise<HistoryPart[]> => [
    ...((await format.history?.(parent?.file ?? file)) ?? []),
    ...(parent ? [{ file: parent.file, endOffset: parent.size, imported: true } as const] : []),
    ...((parent && (await format.history?.(file))?.slice(-1)) || []),
  ];

  for (const part of from[basename(file)]?.offset ? [] : await inherited()) {
    if ((from[basename(part.file)]?.offset ?? 0) >= part.endOffset) continue;
    const batch = await read({ ...own, ...part });
    if (advanced({ ...own, ...part }, batch)) return { ...batch, more: true };
  }

  const batch = await read(own);
  if (batch.missing) return batch;
  if (advanced(own, batch)) return { ...batch, more: true };

  for (const part of (await format.subagents?.(file)) ?? []) {
    if ((await ifPresent(stat(part.file)))?.size === from[basename(part.file)]?.offset) continue;
    const nested = await read({ ...own, ...part });
    if (advanced({ ...own, ...part }, nested)) return { ...nested, evidence: [], more: true };
  }
  return batch;
}
