import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { drain, fixture, jsonLines, outline, scratchFile } from '../../../../../tests/engines/support/transcripts.ts';
import { detectTranscript } from '../../local/detect-transcript.ts';
import { geminiTranscript as format } from './transcript.ts';

const file = fixture('gemini', 'conversation.jsonl');

it('gives each part of a repeated message once, and keeps what a rewind takes from the model', async () => {
  expect(outline((await drain({ file, format })).events)).toEqual([
    'user.message Run the command',
    'assistant.thinking Plan\nOne command is enough.',
    'assistant.message Running it.',
    'tool.call run_shell_command',
    'tool.result ok',
    'assistant.message The command ran.',
    'user.message Run slowly',
    'tool.call run_shell_command',
    'tool.result failed',
    'assistant.message The command ran.',
    'user.message Fail now',
    expect.stringMatching(/^agent.error .*scripted refusal/),
    'user.message Hold on',
    'turn.interrupted',
    'user.message Say goodbye',
    'assistant.message Goodbye.',
    'user.message After the resume',
    'assistant.message Resumed reply.',
  ]);
});

it('reads a file with no header, under the same keys', async () => {
  const headerless = scratchFile(readFileSync(file, 'utf8').replace(/^.*\n/, ''));
  expect(await detectTranscript(headerless)).toEqual({ format });
  expect((await drain({ file: headerless, format })).events).toEqual((await drain({ file, format })).events);
});

it('takes only new messages from a checkpoint, and a prompt as it was typed', async () => {
  const first = {
    id: '1',
    type: 'user',
    content: [{ text: 'the whole file' }],
    displayContent: [{ text: 'See @a.ts' }],
  };
  const checkpoint = { $set: { messages: [first, { id: '2', type: 'gemini', content: 'Seen.' }] } };
  const { events } = await drain({ file: scratchFile(jsonLines([first, checkpoint])), format });
  expect(outline(events)).toEqual(['user.message See @a.ts', 'assistant.message Seen.']);
});
