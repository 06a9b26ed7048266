import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import {
  fixture,
  jsonLines,
  outline,
  scratchFile,
  scratchFolder,
} from '../../../../tests/engines/support/transcripts.ts';
import { openTranscript } from './whole-transcript.ts';

const CODEX_PARENT = 'rollout-parent-01a2aef2-dc88-7ce3-9ff3-00079c4d32de.jsonl';

async function read(file) {
  const transcript = await openTranscript(file);
  const events = [];
  for await (const batch of transcript.batches) events.push(...batch);
  return { engine: transcript.engine, events, usage: transcript.usage, skipped: transcript.skipped };
}

/** What so many scripted replies cost. */
const replies = (count) => ({ input: 100 * count, output: 20 * count, cacheRead: 30 * count, cacheWrite: 0 });

it.each([
  ['claude', 'conversation.jsonl', 11],
  ['codex', CODEX_PARENT, 7],
  ['gemini', 'conversation.jsonl', 6],
])('tells %s from the content, also with a BOM, CRLF and no last newline', async (engine, name, count) => {
  const text = readFileSync(fixture(engine, name), 'utf8');
  const clean = await read(scratchFile(text));
  expect(clean).toMatchObject({ engine, usage: replies(count), skipped: 0 });
  const saved = await read(scratchFile(`\uFEFF${text.trimEnd().replaceAll('\n', '\r\n')}`));
  expect({ ...saved, events: outline(saved.events) }).toEqual({ ...clean, events: outline(clean.events) });
});

it("counts a reply's last usage only, and a repeated entry once", async () => {
  const line = (uuid, id, output_tokens) => ({
    type: 'assistant',
    uuid,
    message: { id, role: 'assistant', content: uuid, usage: { output_tokens } },
  });
  const lines = [line('a', 'one', 1), line('b', 'two', 5), line('c', 'one', 70), line('a', 'one', 1)];
  const { usage, events } = await read(scratchFile(jsonLines(lines)));
  expect([usage.output, outline(events).length]).toEqual([75, 3]);
});

it("shows a Codex fork's history, which adds no usage", async () => {
  const { events, usage } = await read(fixture('codex', 'rollout-fork.jsonl'));
  expect(outline(events)[0]).toBe('user.message Run the command');
  expect(outline(events.filter(({ data }) => !data.imported))).toEqual([
    'user.message After the fork',
    'assistant.message Forked reply.',
  ]);
  expect(usage).toEqual(replies(1));
});

it.each([0, 2])("reads Gemini's old single document, indented by %i", async (indent) => {
  const tokens = { input: 50, cached: 20, output: 4, thoughts: 3 };
  const toolCalls = [{ id: 'c', name: 'read_file', args: {}, status: 'error', resultDisplay: 'No such file' }];
  const messages = [
    { id: '1', type: 'user', content: 'Read it' },
    { id: '2', type: 'gemini', content: '', tokens, toolCalls },
  ];
  const { events, ...rest } = await read(
    scratchFile(JSON.stringify({ sessionId: 's', projectHash: 'p', messages }, null, indent)),
  );
  expect(outline(events)).toEqual(['user.message Read it', 'tool.call read_file', 'tool.result failed']);
  expect(rest).toEqual({ engine: 'gemini', usage: { input: 30, output: 7, cacheRead: 20, cacheWrite: 0 }, skipped: 0 });
});

it.each([
  ['does not exist', () => `${scratchFolder()}/absent.jsonl`],
  ['is a folder', scratchFolder],
  ['is empty', () => scratchFile('')],
  ['is not a transcript', () => scratchFile('{"level":30,"type":"user","msg":"a log"}\n')],
  ['is not a transcript', () => scratchFile(Buffer.from([0x89, 0x50, 0, 0xff, 0x0a]))],
])('says in one line that a file %s', async (cause, make) => {
  const file = make();
  const failure = await openTranscript(file).catch((error) => error);
  expect(failure).toMatchObject({ name: 'Failure', message: expect.stringContaining(`${file} ${cause}`) });
  expect(failure.message).not.toContain('\n');
});
