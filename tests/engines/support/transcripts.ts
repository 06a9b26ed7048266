import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { NewEvent } from '@farhand/protocol';
import { onTestFinished } from 'vitest';
import {
  readTranscript,
  type TranscriptBatch,
  TranscriptCursor,
  type TranscriptSource,
} from '../../../apps/runner/src/transcripts/read.ts';

/** A file captured from a scripted run of the real CLI. */
export function fixture(engine: string, name: string): string {
  return fileURLToPath(new URL(`../../../apps/runner/src/engines/${engine}/fixtures/${name}`, import.meta.url));
}

/** Removed when the test ends. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'farhand-transcript-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function jsonLines(entries: object[]): string {
  return entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');
}

export function scratchFile(content: string | Buffer, file = join(scratchFolder(), 'transcript.jsonl')): string {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

export function claudePrompt(uuid: string | undefined, content: unknown, rest: object = {}): object {
  return { type: 'user', uuid, timestamp: '2026-01-01T00:00:00.000Z', message: { role: 'user', content }, ...rest };
}

/** Reads all that is there, as a daemon restarted after each batch would. Each event must pass the server's schema. */
export async function drain(source: TranscriptSource, from?: TranscriptCursor): Promise<TranscriptBatch> {
  const batch = await readTranscript(source, from);
  for (const event of batch.events) NewEvent.parse(event);
  if (!batch.more) return batch;
  const rest = await drain(source, TranscriptCursor.parse(JSON.parse(JSON.stringify(batch.cursor))));
  return {
    ...rest,
    events: [...batch.events, ...rest.events],
    evidence: [...batch.evidence, ...rest.evidence],
    signs: [
      ...batch.signs,
      ...rest.signs.map((signs) => ({
        ...signs,
        from: signs.from + batch.events.length,
        to: signs.to + batch.events.length,
      })),
    ],
    skipped: batch.skipped + rest.skipped,
    replaced: batch.replaced || rest.replaced,
  };
}

/** One line for each event but usage: its type, then its text, tool or outcome. */
export function outline(events: NewEvent[]): string[] {
  return events.flatMap(({ type, data }) => {
    if (type === 'usage') return [];
    if (type === 'tool.result') return `${type} ${data.isError ? 'failed' : 'ok'}`;
    if (type === 'tool.call') return `${type} ${data.name}`;
    return 'text' in data ? `${type} ${data.text}` : type;
  });
}
