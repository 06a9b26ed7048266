import { Chat, ChatModelInfo, Page, TimelineEvent } from '@farhand/protocol';
import type { Command } from 'commander';
import { Conversation } from '../chat/terminal-chat.ts';
import { type Client, signedInClient } from '../client/client.ts';
import { findRepo, listRepos, repoHere } from '../client/repo.ts';
import { openHome } from '../home.ts';
import { oneLine } from '../terminal/print.ts';

interface Options {
  repo?: string;
  continue?: boolean;
}

async function latestChat(client: Client, repoId: string | undefined): Promise<Chat | undefined> {
  if (repoId) return (await client.list('/v1/chats', Chat)).find((chat) => chat.repoId === repoId);
  return (await client.get('/v1/chats?limit=1', Page(Chat))).items[0];
}

async function openChat(client: Client, options: Options): Promise<Conversation> {
  const repoId = options.repo === undefined ? undefined : (await findRepo(client, options.repo)).id;
  const latest = options.continue ? await latestChat(client, repoId) : undefined;
  const { id } =
    latest ??
    (await client.post('/v1/chats', Chat, { repoId: repoId ?? (await repoHere(await listRepos(client)))?.id }));
  const tail = await client.get(`/v1/chats/${id}/events?before=${2 ** 31 - 1}&limit=1`, Page(TimelineEvent));
  return new Conversation(client, id, tail.items[0]?.seq ?? 0);
}

async function converse(client: Client, chat: Conversation): Promise<void> {
  const { label, hint, kind } = await client.get('/v1/chat-model', ChatModelInfo);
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
