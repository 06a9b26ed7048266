import { randomUUID } from 'node:crypto';
import { Failure, MAX_MESSAGE_BYTES, type Session, shortId, type ToolResult } from '@farhand/protocol';
import type { Command } from 'commander';
import { type Client, signedInClient } from '../client/client.ts';
import { repeatIfCut } from '../client/outage.ts';
import { preferAgentToType } from '../client/prefer-agent.ts';
import { findRepo } from '../client/repo.ts';
import { findTarget, pickInRepo, TARGET_HELP } from '../client/target.ts';
import { printNotices, printToolResult } from '../client/tool-result.ts';
import { openHome } from '../home.ts';
import { eventually } from '../lifetime.ts';
import { type JsonOption, print } from '../terminal/print.ts';
import { valueOrStdin } from '../terminal/stdin.ts';
import { requireEngineWithTurns, requireTurns } from '../wait/require-turns.ts';
import { mayBeCommand, WAIT_HELP, waitForReply } from '../wait/wait.ts';

/** A message that takes longer is reported as it stands, and goes on without this command. */
const SETTLE_DEADLINE_MS = 5000;

type Options = JsonOption & { now?: boolean; wait?: boolean };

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
  if (failed) throw new Failure('conflict', `${line} ${message.reason ?? 'Read the session before sending it again.'}`);
}

async function askSession(client: Client, session: Session, text: string, options: Options): Promise<void> {
  requireTurns(session);
  const body = { id: randomUUID(), text, now: options.now };
  await repeatIfCut(() => client.call('POST /v1/sessions/{id}/messages', { id: session.id, body }));
  await waitForReply(client, { sessionId: session.id, messageId: body.id, isCommand: mayBeCommand(text) }, options);
}

/** Opens the repo's session if it has none, but not one that is sure to have no turns. */
async function openInRepo(client: Client, name: string): Promise<ToolResult> {
  const repo = await findRepo(client, name);
  const sessions = await client.list('GET /v1/sessions', { query: { repoId: repo.id } });
  const running = pickInRepo(sessions, name, 'primary');
  const mayResume = sessions.some(
    ({ supports, endReason }) => supports.timeline && /^(idle|lost)$/.test(`${endReason}`),
  );
  if (running) requireTurns(running);
  else if (!mayResume) await requireEngineWithTurns(client, repo, repo.engine);
  return client.call('POST /v1/tools/read_terminal', { body: { repo: repo.id } });
}

async function askRepo(client: Client, repo: string, text: string, options: Options): Promise<void> {
  const { screen: _, ...opened } = await openInRepo(client, repo);
  const { ok, sessionId } = opened;
  if (!ok || !sessionId) {
    const [diagnosis] = opened.text.split('\n');
    return printToolResult({ ...opened, summary: undefined, text: `${diagnosis} Nothing was sent.` }, options);
  }
  printNotices(opened, options);
  requireTurns(await client.call('GET /v1/sessions/{id}', { id: sessionId }));
  const body = { session: sessionId, text, id: randomUUID() };
  const result = await repeatIfCut(() => client.call('POST /v1/tools/send_to_cli', { body }));
  if (!result.message) return printToolResult(result, options);
  // A tool's text is never an engine's own command.
  await waitForReply(client, { sessionId, messageId: body.id, isCommand: false }, options);
}

export function sendCommand(program: Command): void {
  program
    .command('send')
    .description('type a message into a session, opening one if the repo has none')
    .argument('<target>', TARGET_HELP)
    .argument('<text...>', 'the message, or - to read it from standard input; put -- before text that has options')
    .option('--wait', WAIT_HELP)
    .option('--now', 'send it into the turn that is under way; needs a session, and not a repo')
    .option('--json', 'print JSON')
    .action(async (target: string, words: string[], options: Options) => {
      const client = signedInClient(openHome());
      const text = await valueOrStdin(words.join(' '), MAX_MESSAGE_BYTES);
      const { session, repo } = await findTarget(client, target, preferAgentToType);
      if (session && options.wait) return askSession(client, session, text, options);
      if (session) return sendToSession(client, session.id, text, options);
      if (options.now) throw new Failure('invalid_request', '--now needs a session. Find it with `farhand ls`.');
      if (options.wait) return askRepo(client, repo, text, options);
      const body = { repo, text, id: randomUUID() };
      printToolResult(await client.call('POST /v1/tools/send_to_cli', { body }), options);
    });
}
