import { type Conversation, shortId } from '@farhand/protocol';
import type { Command } from 'commander';
import { signedInClient } from '../client/client.ts';
import { findConversation } from '../client/conversation.ts';
import { findRepo, REPO_HELP } from '../client/repo.ts';
import { openHome } from '../home.ts';
import { type JsonOption, oneLine, print, table } from '../terminal/print.ts';

const ID_HELP = 'its id, or enough of the start of it to be unique';
const FORK_WARNING = 'The original is untouched. If it is still running, both edit the same folder.';

type Options = JsonOption & { repo?: string };

function row({ id, engine, running, updatedAt, title }: Conversation): string[] {
  const state = running === null ? 'unknown' : running ? 'running' : 'ended';
  return [id, engine, state, `${updatedAt.slice(0, 16).replace('T', ' ')} UTC`, title];
}

export function conversationsCommands(program: Command): void {
  const command = (name: string, description: string): Command =>
    program.command(name).description(description).option('--json', 'print JSON');

  command('conversations', "list the Claude Code and Codex conversations in a repo's folder, whoever started them")
    .argument('[repo]', REPO_HELP)
    .action(async (name: string | undefined, options: JsonOption) => {
      const client = signedInClient(openHome());
      const repo = await findRepo(client, name);
      const items = await client.list('GET /v1/repos/{id}/conversations', { id: repo.id });
      const next = 'Follow one with `farhand watch ID`, or take it over with `farhand resume ID`.';
      const text = items.length
        ? `${table(['CONVERSATION', 'ENGINE', 'STATE', 'UPDATED', 'TITLE'], items.map(row))}\n\n${next}`
        : oneLine(`No agent has held a conversation in ${repo.path}.`);
      print(options, { items, next: null }, text);
    });

  command('watch', 'follow a conversation in the console, read-only, starting no process')
    .argument('<conversation>', ID_HELP)
    .option('--repo <repo>', REPO_HELP)
    .action(async (prefix: string, options: Options) => {
      const client = signedInClient(openHome());
      const repo = await findRepo(client, options.repo);
      const { id } = await findConversation(client, repo, prefix);
      const session = await client.call('POST /v1/repos/{id}/conversations/{conversationId}/watch', {
        id: repo.id,
        conversationId: id,
      });
      print(
        options,
        session,
        `Watching at ${client.url}/sessions/${session.id}\nStop with \`farhand stop ${shortId(session.id)}\`.`,
      );
    });

  command('resume', 'continue a conversation in a new session, as a fork if it may still be running')
    .argument('<conversation>', ID_HELP)
    .option('--repo <repo>', REPO_HELP)
    .option('--fork', 'fork it even if it has ended')
    .action(async (prefix: string, options: Options & { fork?: boolean }) => {
      const client = signedInClient(openHome());
      const repo = await findRepo(client, options.repo);
      const { id: conversationId, engine, resumeCommand } = await findConversation(client, repo, prefix);
      const body = { repoId: repo.id, engine, conversationId, fork: options.fork };
      const session = await client.call('POST /v1/sessions', { body });
      const lines = [
        session.continuity === 'forked' ? `Forked. ${FORK_WARNING}` : 'Resumed, under the same id.',
        `Session ${shortId(session.id)}: ${client.url}/sessions/${session.id}`,
        `By hand, this would be: ${resumeCommand}`,
      ];
      print(options, session, lines.map(oneLine).join('\n'));
    });
}
