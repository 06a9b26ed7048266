import type { Chat } from '@farhand/protocol';
import type { Command } from 'commander';
import { TerminalChat } from '../chat/terminal-chat.ts';
import { type Client, signedInClient } from '../client/client.ts';
import { findRepo, repoHere } from '../client/repo.ts';
import { openHome } from '../home.ts';
import { oneLine } from '../terminal/print.ts';

interface Options {
  repo?: string;
  continue?: boolean;
}

async function latestChat(client: Client, repoId: string | undefined): Promise<Chat | undefined> {
  if (repoId) return (await client.list('GET /v1/chats')).find((chat) => chat.repoId === repoId);
  return (await client.call('GET /v1/chats', { query: { limit: 1 } })).items[0];
}

async function openChat(client: Client, options: Options): Promise<TerminalChat> {
  const repoId = options.repo === undefined ? undefined : (await findRepo(client, options.repo)).id;
  const latest = options.continue ? await latestChat(client, repoId) : undefined;
  const { id } =
    latest ??
    (await client.call('POST /v1/chats', {
      body: { repoId: repoId ?? (await repoHere(await client.list('GET /v1/repos')))?.id },
    }));
  const tail = await client.call('GET /v1/chats/{id}/events', { id, query: { before: 2 ** 31 - 1, limit: 1 } });
  return new TerminalChat(client, id, tail.items[0]?.seq ?? 0);
}

async function converse(client: Client, chat: TerminalChat): Promise<void> {
  const { label, hint, kind } = await client.call('GET /v1/chat-model');
  console.error(
    oneLine(
      `${label}. ${kind === 'commands' ? hint : ''} /help lists commands; Ctrl-C stops an answer, and Ctrl-D leaves.`,
    ),
  );
  for (let line = await chat.ask('› '); line !== undefined; line = await chat.ask('› ')) {
    if (line.trim()) await chat.say(line);
  }
}

export function chatCommand(program: Command): void {
  program
    .command('chat')
    .description('chat with the agent that reads and drives your terminals')
    .argument('[message...]', 'say this, print the answer and leave')
    .option('--repo <repo>', "the chat's repo")
    .option('-c, --continue', 'go on with your latest chat, or with --repo your latest in that repo')
    .action(async (words: string[], options: Options) => {
      const client = signedInClient(openHome());
      const chat = await openChat(client, options);
      try {
        if (words.length === 0) await converse(client, chat);
        else if (!(await chat.say(words.join(' ')))) process.exitCode = 1;
      } finally {
        chat.close();
      }
    });
}
