import { join } from 'node:path';
import { expect, it } from 'vitest';
import {
  claudePrompt,
  drain,
  fixture,
  jsonLines,
  outline,
  scratchFile,
  scratchFolder,
} from '../../../../../tests/engines/support/transcripts.ts';
import { claudeTranscript as format } from './transcript.ts';
import { findClaudeSubagents } from './transcript-subagents.ts';

const file = fixture('claude', 'conversation.jsonl');
const readEntries = (entries, options) => drain({ file: scratchFile(jsonLines(entries)), format, ...options });

it('reads a turn with thinking and a tool call', async () => {
  const { events, skipped } = await drain({ file, format });
  expect(outline(events).slice(0, 6)).toEqual([
    'user.message Run the command',
    'assistant.thinking **Plan** One command is enough.',
    'assistant.message Running it.',
    'tool.call Bash',
    'tool.result ok',
    'assistant.message The command ran.',
  ]);
  const others = [
    'tool.result failed',
    'turn.interrupted',
    'conversation.compacted',
    'agent.error API Error: 400 scripted refusal',
  ];
  expect(outline(events)).toEqual(expect.arrayContaining(others));
  expect(skipped).toBe(0);
});

it('gives evidence for all that was typed, and for nothing else', async () => {
  const { evidence, events } = await drain({ file, format });
  expect(evidence.map(({ kind, text, reason }) => [kind, text, reason].join('|'))).toEqual([
    'prompt|Run the command|',
    'prompt|Read this: \nline one\nline two\nline three\nline four|',
    'prompt|Run slowly|',
    'prompt|And a queued word|',
    'prompt|Delegate it|',
    'blocked|A forbidden prompt|Not on a Friday',
    'prompt|Run slowly again|',
    'command|!echo bang|',
    'command|/compact keep it short|',
    'prompt|Fail now|',
    'blocked|/nosuch|Unknown command: /nosuch',
    'prompt|Say goodbye|',
    'command|/rename Tidy the parser|',
  ]);
  const keys = events.filter(({ type }) => type === 'user.message').map(({ key }) => key);
  expect(evidence.filter(({ kind }) => kind !== 'blocked').map(({ key }) => key)).toEqual(keys);
});

it("keeps the keys of a fork's copied history, which is no evidence", async () => {
  const original = await drain({ file, format });
  const historyBefore = new Date(Date.parse(original.events.at(-1).at) + 1).toISOString();
  const fork = await drain({ file: fixture('claude', 'fork.jsonl'), format, historyBefore });
  const known = new Set(original.events.map(({ key }) => key));
  const fresh = fork.events.filter(({ key }) => !known.has(key));
  expect(outline(fresh)).toEqual(['user.message After the fork', 'assistant.message Forked reply.']);
  expect(fork.events.filter(({ data }) => !data.imported)).toEqual(fresh);
  expect(fork.evidence).toMatchObject([{ text: 'After the fork' }]);
});

it("drops an editor's context, but not a person's words that look like it", async () => {
  const context = { type: 'text', text: '<ide_opened_file>a.ts</ide_opened_file>' };
  const { events } = await readEntries([
    claudePrompt('1', [context, { type: 'text', text: 'Fix it' }, { type: 'image', source: { data: 'AAAA' } }]),
    claudePrompt('2', [context]),
    claudePrompt('3', '<system-reminder> means what?', { origin: { kind: 'human' } }),
  ]);
  expect(outline(events)).toEqual(['user.message Fix it\n[image]', 'user.message <system-reminder> means what?']);
});

it("links a subagent's file to the call that started it", async () => {
  const call = (await drain({ file, format })).events.find(({ data }) => data.name === 'Agent');
  const [subagent, ...others] = await findClaudeSubagents(file);
  const { events, evidence } = await drain({ ...subagent, format });
  expect(outline(events)).toEqual(['user.message Count the files', 'assistant.message child report: no files']);
  for (const { data } of events)
    expect(data).toMatchObject({ agentId: expect.any(String), parentCallId: call.data.callId });
  expect([evidence, others]).toEqual([[], []]);
});

it('finds only its own subagents among files that lie beside it', async () => {
  const folder = scratchFolder();
  const write = (name, sessionId) =>
    scratchFile(jsonLines([claudePrompt('u', 'Go', { sessionId })]), join(folder, name));
  const mine = write('agent-a1.jsonl', 'mine');
  write('agent-b2.jsonl', 'other');
  expect(await findClaudeSubagents(join(folder, 'mine.jsonl'))).toEqual([{ file: mine, agent: { agentId: 'a1' } }]);
});

it('tells interleaved inline subagents apart across restarts', async () => {
  const task = (id) => ({ type: 'tool_use', id, name: 'Task', input: { prompt: `Do ${id}` } });
  const reply = (uuid, content, rest) => ({ type: 'assistant', uuid, message: { content }, ...rest });
  const { events, evidence } = await readEntries(
    [
      reply('main', [task('A'), task('B')]),
      claudePrompt('b1', 'Do B', { isSidechain: true }),
      claudePrompt('a1', 'Do A', { isSidechain: true }),
      reply('b2', 'B done', { isSidechain: true, parentUuid: 'b1' }),
      reply('a2', 'A done', { isSidechain: true, parentUuid: 'a1' }),
    ],
    { batchBytes: 1 },
  );
  expect(events.slice(2).map(({ data }) => `${data.agentId} ${data.parentCallId}`)).toEqual([
    'b1 B',
    'a1 A',
    'b1 B',
    'a1 A',
  ]);
  expect(evidence).toEqual([]);
});
