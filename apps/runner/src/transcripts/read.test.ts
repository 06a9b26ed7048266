import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { byteLength, MAX_EVENT_BYTES, MAX_TRANSCRIPT_LINE_BYTES } from '@farhand/protocol';
import { expect, it } from 'vitest';
import {
  claudePrompt,
  drain,
  fixture,
  jsonLines,
  outline,
  scratchFile,
} from '../../../../tests/engines/support/transcripts.ts';
import { claudeTranscript as format } from '../engines/claude/transcript.ts';
import { codexTranscript } from '../engines/codex/transcript.ts';
import { geminiTranscript } from '../engines/gemini/transcript.ts';
import { readTranscript } from './read.ts';

const prompts = (...texts) => jsonLines(texts.map((text, index) => claudePrompt(`u${index}`, text)));

it.each([
  [format, 'conversation.jsonl'],
  [codexTranscript, 'rollout-parent-01a2aef2-dc88-7ce3-9ff3-00079c4d32de.jsonl'],
  [geminiTranscript, 'conversation.jsonl'],
])('gives the same events when restarted after every line of $engine', async (format, name) => {
  const file = fixture(format.engine, name);
  const whole = await drain({ file, format });
  expect(whole.events.length).toBeGreaterThan(20);
  expect(new Set(whole.events.map(({ key }) => key)).size).toBe(whole.events.length);
  expect(await drain({ file, format, batchBytes: 1 })).toEqual(whole);
  expect(JSON.stringify(whole.cursor).length).toBeLessThan(1000);
});

it('leaves the cursor that it was given untouched, so that a failed upload can read again', async () => {
  const source = { file: fixture('gemini', 'conversation.jsonl'), format: geminiTranscript, batchBytes: 2000 };
  const { cursor } = await readTranscript(source);
  expect(await readTranscript(source, cursor)).toEqual(await readTranscript(source, cursor));
});

it('makes a NUL, a lone surrogate and a cut emoji storable, and goes on', async () => {
  const file = scratchFile(prompts('a\0b', 'c\ud800d', 'party 🎉'.slice(0, -1), 'after'));
  const { events } = await drain({ file, format });
  expect(events.map(({ data }) => data.text)).toEqual(['a\uFFFDb', 'c\uFFFDd', 'party \uFFFD', 'after']);
});

it('counts broken, unknown and bottomless lines without stopping', async () => {
  const deep = `{"type":"assistant","message":{"content":[{"type":"tool_use","input":${'['.repeat(50_000)}${']'.repeat(50_000)}}]}}`;
  const odd = claudePrompt(7, [null, 3, { type: 'tool_result', content: 5 }], { timestamp: '+275760-01-01' });
  const file = scratchFile(
    `{"type":"us\n[]\nnull\n\n \r\n{"type":"novel"}\n${deep}\n${jsonLines([odd])}${prompts('after')}`,
  );
  const { events, skipped } = await drain({ file, format });
  expect([outline(events), skipped]).toEqual([['tool.result ok', 'user.message after'], 5]);
});

it('cuts a 20 MB line to fit, skips one over the limit, and reads an unfinished one once it is complete', async () => {
  const last = jsonLines([claudePrompt('last', 'finished later')]);
  const file = scratchFile(
    prompts('😀'.repeat(5e6), 'x'.repeat(MAX_TRANSCRIPT_LINE_BYTES), 'after') + last.slice(0, 40),
  );
  const first = await drain({ file, format });
  expect(first.skipped).toBe(1);
  expect(first.events.map(({ data }) => data)).toEqual([
    { text: expect.stringMatching(/^😀+…$/u), truncated: true },
    { text: 'after' },
  ]);
  expect(byteLength(JSON.stringify(first.events[0].data))).toBeLessThanOrEqual(MAX_EVENT_BYTES);

  appendFileSync(file, last.slice(40));
  const second = await drain({ file, format }, first.cursor);
  expect([outline(second.events), second.skipped]).toEqual([['user.message finished later'], 0]);
  expect((await drain({ file, format }, second.cursor)).events).toEqual([]);
});

it('reads a long file in bounded batches', async () => {
  const file = scratchFile(prompts(...Array(3000).fill('x'.repeat(1000))));
  const { cursor, more } = await readTranscript({ file, format });
  expect(more).toBe(true);
  expect(cursor.offset).toBeLessThanOrEqual(256 * 1024);
});

it('says that a file was replaced; entries with ids keep their keys, and the rest get new ones', async () => {
  const file = scratchFile(jsonLines([claudePrompt(undefined, 'old text'), claudePrompt('kept', 'kept')]));
  const before = await drain({ file, format });
  writeFileSync(file, readFileSync(file, 'utf8').replace('old text', 'new'));
  const after = await drain({ file, format }, before.cursor);
  expect([before.replaced, after.replaced]).toEqual([false, true]);
  expect(outline(after.events)).toEqual(['user.message new', 'user.message kept']);
  expect(after.events.map(({ key }, index) => key === before.events[index].key)).toEqual([false, true]);
});

it('waits for a file that does not exist yet', async () => {
  const batch = await readTranscript({ file: `${scratchFile('')}.later`, format });
  expect(batch).toMatchObject({ missing: true, more: false, events: [], cursor: { offset: 0 } });
});

it('masks a secret in the event, and keeps the evidence as typed', async () => {
  const text = `use ghp_${'a1'.repeat(18)} please`;
  const { events, evidence } = await drain({ file: scratchFile(prompts(text)), format });
  expect(outline(events)).toEqual(['user.message use [masked] please']);
  expect(evidence).toEqual([{ kind: 'prompt', text, key: events[0].key, at: events[0].at }]);
});
