import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import {
  drain,
  fixture,
  jsonLines,
  outline,
  scratchFile,
  scratchFolder,
} from '../../../../../tests/engines/support/transcripts.ts';
import { codexTranscript as format } from './transcript.ts';
import { codexHistory } from './transcript-history.ts';

const PARENT = 'rollout-parent-01a2aef2-dc88-7ce3-9ff3-00079c4d32de.jsonl';
const event = (type, rest) => ({ type: 'event_msg', payload: { type, ...rest } });
const item = (type, rest) => ({ type: 'response_item', payload: { type, ...rest } });
const tokens = (replies) => ({
  input_tokens: 130 * replies,
  cached_input_tokens: 30 * replies,
  output_tokens: 20 * replies,
});
const total = (replies) =>
  event('token_count', { info: { total_token_usage: tokens(replies), last_token_usage: tokens(1) } });
const readEntries = (entries) => drain({ file: scratchFile(jsonLines(entries)), format, batchBytes: 1 });
const inputs = (events) => events.filter(({ type }) => type === 'usage').map(({ data }) => data.input);

it('reads each message once, and none of the injected context', async () => {
  const { events, evidence } = await drain({ file: fixture('codex', PARENT), format });
  expect(outline(events).slice(0, 15)).toEqual([
    'user.message Run the command',
    'assistant.thinking **Plan** One command is enough.',
    'assistant.message Running it.',
    'tool.call exec_command',
    'tool.result ok',
    'assistant.message The command ran.',
    'user.message Run slowly',
    'tool.call exec_command',
    'tool.result failed',
    'assistant.message The command ran.',
    'user.message !echo bang',
    'command.output bang',
    'conversation.compacted',
    'user.message Fail now',
    expect.stringMatching(/^agent.error .*scripted refusal/),
  ]);
  expect(evidence.slice(1, 3)).toMatchObject([{ kind: 'prompt' }, { kind: 'command', text: '!echo bang' }]);
});

it('reads the older format, whose usage is a repeated running total', async () => {
  const { events } = await readEntries([
    item('message', { role: 'user', content: [{ text: 'Patch it' }] }),
    event('user_message', { message: 'Patch it' }),
    event('token_count', { info: null }),
    item('custom_tool_call', { call_id: 'c', name: 'apply_patch', input: '*** Begin Patch' }),
    item('custom_tool_call_output', { call_id: 'c', output: '{"output":"No such file","metadata":{"exit_code":1}}' }),
    total(1),
    total(1),
    event('agent_message', { message: 'It failed.' }),
    total(3),
  ]);
  expect(outline(events)).toEqual([
    'user.message Patch it',
    'tool.call apply_patch',
    'tool.result failed',
    'assistant.message It failed.',
  ]);
  expect(inputs(events)).toEqual([100, 200]);
});

it("leaves a parent's tokens out of a fork's running total", async () => {
  const meta = { type: 'session_meta', payload: { history_base: {} } };
  const reply = item('message', { role: 'assistant' });
  expect(inputs((await readEntries([meta, total(9), reply, total(10)])).events)).toEqual([100]);
  expect(inputs((await readEntries([meta, reply, total(10)])).events)).toEqual([100]);
});

it("finds a fork's history in another day's folder, up to where it forked", async () => {
  const sessions = join(scratchFolder(), 'sessions');
  const copy = (name, day) => scratchFile(readFileSync(fixture('codex', name)), join(sessions, day, name));
  const [parent, fork] = [copy(PARENT, '2026/01/31'), copy('rollout-fork.jsonl', '2026/02/01')];
  appendFileSync(parent, jsonLines([event('user_message', { message: 'Said to the parent later' })]));

  const [part] = await codexHistory(fork);
  const { events, evidence } = await drain({ ...part, format });
  expect(outline(events).at(-1)).toBe('assistant.message Goodbye.');
  expect([events.every(({ data }) => data.imported), evidence]).toEqual([true, []]);
});

it('reads a todo list from a call of update_plan', async () => {
  const plan = [
    { step: 'Read', status: 'completed' },
    { step: 'Fix', status: 'in_progress' },
  ];
  const call = item('function_call', { call_id: 'call', name: 'update_plan', arguments: JSON.stringify({ plan }) });
  expect((await readEntries([call])).events.at(-1)).toMatchObject({
    type: 'todos.changed',
    data: {
      whole: true,
      items: [
        { text: 'Read', status: 'completed' },
        { text: 'Fix', status: 'in_progress' },
      ],
    },
  });
});
