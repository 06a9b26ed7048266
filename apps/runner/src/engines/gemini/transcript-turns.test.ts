import { cpSync, readFileSync, renameSync } from 'node:fs';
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
import { Progress } from '../../timeline/progress.ts';
import { TurnTracker } from '../../timeline/turn-tracker.ts';
import { readTranscript } from '../../transcripts/read.ts';
import { geminiTranscript as format } from './transcript.ts';
import { readError } from './transcript-errors.ts';

const FILE = fixture('gemini', 'chats/turns.jsonl');
const AT = '2026-01-01T00:00:00.000Z';

const chatOf = (...messages) =>
  scratchFile(
    jsonLines(
      messages.map((message, index) => ('type' in message ? { id: `m${index}`, timestamp: AT, ...message } : message)),
    ),
  );
const prompt = (text) => ({ type: 'user', content: [{ text }] });
const reply = (content, rest = {}) => ({ type: 'gemini', content, model: 'm', ...rest });
const madeUp = (text) => ({ type: 'gemini', content: [{ text }] });
const notice = (content, type = 'info') => ({ type, content });
const calling = (...states) =>
  reply('Looking.', { toolCalls: states.map((status, id) => ({ id: `c${id}`, name: 'glob', status })) });

/** How each turn ends if the whole file is read at once, as it is after a daemon was down. */
async function endings(file) {
  const events = [];
  const tracker = new TurnTracker('session', Progress.parse({}), events);
  for (const signs of (await readTranscript({ file, format })).signs) tracker.follow(signs, () => {});
  tracker.leave();
  return events.filter(({ type }) => type === 'turn.ended').map(({ data: { turnId, ...ending } }) => ending);
}

it('ends each turn of a real chat', async () => {
  const completed = { outcome: 'completed' };
  expect(await endings(FILE)).toEqual([
    completed,
    completed,
    { outcome: 'interrupted' },
    { outcome: 'interrupted', takenBack: true },
    { outcome: 'failed', error: { kind: 'auth', text: 'API key not valid.' } },
    completed,
    completed,
    {
      outcome: 'failed',
      error: {
        kind: 'usage_limit',
        text: 'You have exhausted your capacity on this model. Your quota will reset after 2h3m4s.',
        retryAt: '2027-01-01T00:03:50.289Z',
      },
    },
  ]);
});

it.each([
  ['a later error that is not its own', [reply('Done.'), notice('Invalid model "x".', 'error')], 'completed'],
  ['a later Esc', [reply('Done.'), notice('Request cancelled.')], 'completed'],
  ['an error that it goes on from', [notice('An MCP server failed.', 'error'), reply('Done.')], 'completed'],
  [
    'a nudge after an empty reply',
    [calling('success'), prompt('[System: You said nothing.]'), reply('Done.')],
    'completed',
  ],
  ['words before a tool call, and no more', [reply('Looking.'), { ...calling('success'), id: 'm1' }], 'failed'],
  ['a reply that was cut short', [reply('Half'), notice('⚠️  Response truncated due to token limits.')], 'failed'],
  ['Esc between two tool calls', [calling('success', 'cancelled')], 'interrupted'],
  [
    'a result after Esc',
    [calling('scheduled'), notice('Request cancelled.'), { ...calling('cancelled'), id: 'm1' }],
    'interrupted',
  ],
  ['a reply that Gemini made up', [calling('cancelled'), madeUp('[It was interrupted.]')], 'interrupted'],
])('reads a turn with %s', async (_, rest, outcome) => {
  expect(await endings(chatOf(prompt('Go'), ...rest))).toMatchObject([{ outcome }]);
});

it('reads Esc that came before its prompt was recorded', async () => {
  const file = chatOf(notice('Request cancelled.'), prompt('Go'), { $rewindTo: 'm1' });
  expect(await endings(file)).toEqual([{ outcome: 'interrupted', takenBack: true }]);
});

it.each([
  ['billing', 'Your project has exceeded its monthly spending cap.]\nTo increase your limits, ask.', undefined],
  ['usage_limit', 'You have exhausted your daily quota on this model.]', undefined],
  [
    'usage_limit',
    'Too many.\nSuggested retry after 3600s.]\nTo increase your limits, ask.',
    '2026-01-01T01:00:00.000Z',
  ],
  [
    'rate_limit',
    'Check your plan and billing details. Please retry in 41.5s.]\nTo increase your limits, ask.',
    '2026-01-01T00:00:41.500Z',
  ],
  ['auth', '{"error":{"code":400,"message":"API key not valid."}}]', undefined],
  ['other', '{"error":{"code":400,"message":"Bad schema."}}]', undefined],
])('reads an error of kind %s: %s', (kind, rest, retryAt) => {
  expect(readError(`[API Error: ${rest}`, AT)).toEqual({ kind, text: expect.not.stringMatching(/[{\]]/), retryAt });
});

it('does not repeat the turns that compression writes again', async () => {
  const summary = [
    prompt('<state_snapshot>All</state_snapshot>'),
    madeUp('Got it. Thanks for the additional context!'),
  ];
  const copies = [prompt('One'), madeUp('First.'), { $patch: { removeIds: ['m0'] } }];
  const file = chatOf(prompt('One'), reply('First.'), ...summary, ...copies, prompt('Two'));
  expect(outline((await drain({ file, format })).events)).toEqual([
    'user.message One',
    'assistant.message First.',
    'conversation.compacted',
    'user.message Two',
  ]);
});

it("gives a shell command with its output, and none of Gemini's own messages", async () => {
  const { events } = await drain({ file: FILE, format });
  expect(events.slice(-3)).toMatchObject([
    { type: 'agent.error' },
    { type: 'user.message', data: { text: '!echo hello; exit 3' } },
    { type: 'command.output', data: { text: 'Command exited with code 3.\nhello', isError: true } },
  ]);
});

it("finds a subagent's file, also in the folder of another id", async () => {
  const chats = scratchFolder();
  cpSync(fixture('gemini', 'chats'), chats, { recursive: true });
  const agent = { agentId: expect.stringMatching(/^37e4a316/), parentCallId: expect.stringMatching(/^invoke_agent/) };
  const running = readFileSync(FILE, 'utf8').replace(/^.*"agentId"[\s\S]*/m, '');
  expect(await format.subagents(scratchFile(running, join(chats, 'running.jsonl')))).toMatchObject([{ agent }]);

  renameSync(join(chats, '33333333-3333-4333-8333-333333333333'), join(chats, 'another'));
  expect(await format.subagents(join(chats, 'turns.jsonl'))).toMatchObject([{ agent }]);
  expect(await format.subagents(join(chats, 'running.jsonl'))).toEqual([]);
});
