import type { NewEvent, Usage } from '@farhand/protocol';
import { readEntry } from '../transcripts/entries.ts';
import { readTranscript, type TranscriptCursor, type TranscriptSource } from '../transcripts/read.ts';
import { type Detected, detectTranscript } from './detect-transcript.ts';
import { RecentMap } from './recent-map.ts';

/** How far back a repeated entry, or a reply's earlier usage, is still recognised. It bounds memory. */
const REMEMBERED_EVENTS = 5000;
const BATCH_BYTES = 512 * 1024;
const USAGE_FIELDS = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;

export interface WholeTranscript {
  engine: string;
  batches: AsyncIterable<NewEvent[]>;
  /** These two grow as `batches` is consumed, and are final when it ends. */
  usage: Usage;
  skipped: number;
}

interface Batch {
  events: NewEvent[];
  skipped: number;
}

async function* readToEnd(source: TranscriptSource): AsyncGenerator<Batch> {
  let cursor: TranscriptCursor | undefined;
  for (let more = true; more; ) {
    const batch = await readTranscript({ ...source, finished: true, batchBytes: BATCH_BYTES }, cursor);
    ({ cursor, more } = batch);
    yield batch;
  }
}

async function* readAll(file: string, { format, document }: Detected): AsyncGenerator<Batch> {
  if (document) {
    const found = readEntry({ format }, document, 'document', { state: {} });
    yield { events: found?.events ?? [], skipped: found ? 0 : 1 };
    return;
  }
  for (const part of (await format.history?.(file)) ?? []) yield* readToEnd({ ...part, format });
  yield* readToEnd({ file, format });
}

/** Streams a file of any engine from top to end, doing what a timeline would: repeats dropped, usage totalled. */
export async function openTranscript(file: string): Promise<WholeTranscript> {
  const detected = await detectTranscript(file);
  const keys = new RecentMap<true>(REMEMBERED_EVENTS);
  const replies = new RecentMap<Usage>(REMEMBERED_EVENTS);
  const usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

  async function* batches(): AsyncGenerator<NewEvent[]> {
    for await (const batch of readAll(file, detected)) {
      const events = batch.events.filter(({ key }) => !keys.swap(key, true));
      for (const { type, data } of events) {
        if (type !== 'usage' || data.imported) continue;
        const earlier = replies.swap(data.replyId, data);
        for (const field of USAGE_FIELDS) usage[field] += data[field] - (earlier?.[field] ?? 0);
      }
      transcript.skipped += batch.skipped;
      yield events;
    }
  }

  const transcript = { engine: detected.format.engine, batches: batches(), usage, skipped: 0 };
  return transcript;
}
