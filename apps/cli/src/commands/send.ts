import { randomUUID } from 'node:crypto';
import { Failure, MAX_MESSAGE_BYTES, shortId } from '@farhand/protocol';
import type { Command } from 'commander';
import { type Client, signedInClient } from '../client/client.ts';
import { findSession, printToolResult, TARGET_HELP } from '../client/target.ts';
import { openHome } from '../home.ts';
import { eventually } from '../lifetime.ts';
import { type JsonOption, print } from '../terminal/print.ts';
import { valueOrStdin } from '../terminal/stdin.ts';

/** A message that takes longer is reported as it stands, and goes on without this command. */
const SETTLE_DEADLINE_MS = 5000;

type Options = JsonOption & { now?: boolean };

async function sendToSession(client: Client, sessionId: string, text: string, options: Options): Promise<void> {
  const body = { id: randomUUID(), text, now: options.now };
  let message = await client.call('POST /v1/sessions/{id}/messages', { id: sessionId, body });
  await eventually(SETTLE_DEADLINE_MS, async () => {
    message = await client.call('GET /v1/sessions/{id}/messages/{messageId}', { id: sessionId, messageId: message.id });
    return message.state !== 'queued' && message.state !== 'delivering';
  });

  const waiting = message.waitingFor ? ` (waiting for: ${message.waitingFor})` : '';
  const line = `The message to ${shortId(sessionId)} is ${message.state}${waiting}.`;
  const failed = ['returned', 'unconfirmed', 'cancelled'].includes(message.state);
  if (!failed || options.json) print(options, message, line);
  if (failed) throw new Failure('conflict', `${line} ${message.reason ?? 'Read the screen before sending it again.'}`);
}

export function sendCommand(program: Command): void {
  program
    .command('send')
    .description('type a message into a session, opening one if the repo has none')
    .argument('<target>', TARGET_HELP)
    .argument('<text...>', 'the message, or - to read it from standard input; put -- before text that has options')
    .option('--now', 'do not wait for the turn to end; needs a session id')
    .option('--json', 'print JSON')
    .action(async (target: string, words: string[], options: Options) => {
      const client = signedInClient(openHome());
      const text = await valueOrStdin(words.join(' '), MAX_MESSAGE_BYTES);
      const session = await findSession(client, target);
      if (session) return sendToSession(client, session.id, text, options);
      if (options.now) throw new Failure('invalid_request', '--now needs a session id. Find it with `farhand ls`.');
      const body = { repo: target, text, id: randomUUID() };
      printToolResult(await client.call('POST /v1/tools/send_to_cli', { body }), options);
    });
}
