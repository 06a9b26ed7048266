import { CHAT_COMMANDS } from '@farhand/protocol';
import { endSession } from '../tools/end-session.ts';
import { listRepos } from '../tools/list-repos.ts';
import { listSessions } from '../tools/list-sessions.ts';
import { readTerminal } from '../tools/read-terminal.ts';
import { sendToCli } from '../tools/send-to-cli.ts';
import type { Tool } from '../tools/tool.ts';

export type Command = { tool: Tool; input: Record<string, string | undefined> } | { reply: string };

const HELP = CHAT_COMMANDS.map(({ usage, summary }) => `- \`${usage}\`: ${summary}`).join('\n');

/** `@name` or `@"a name"`, then the rest. */
const LEADING_REPO = /^@(?:"([^"]+)"|(\S+))\s*([\s\S]*)$/;

function splitRepo(text: string): { repo?: string; rest: string } {
  const match = LEADING_REPO.exec(text);
  return match ? { repo: match[1] ?? match[2], rest: match[3] ?? '' } : { rest: text };
}

/** What a chat message asks for. */
export function parseCommand(text: string): Command {
  const [, name, argument = ''] = /^\/(\S*)\s*([\s\S]*)$/.exec(text.trim()) ?? [];
  const { repo, rest } = splitRepo(argument);
  switch (name?.toLowerCase()) {
    case 'read':
      return { tool: readTerminal, input: { repo: repo ?? (rest || undefined) } };
    case 'send':
      return rest
        ? { tool: sendToCli, input: { repo, text: rest } }
        : { reply: 'Say what to type, as in `/send git status`.' };
    case 'repos':
      return { tool: listRepos, input: {} };
    case 'sessions':
      return { tool: listSessions, input: { repo: repo ?? (rest || undefined) } };
    case 'use':
      return rest
        ? { tool: readTerminal, input: { repo, session: rest } }
        : { reply: 'Say which session. `/sessions` lists them.' };
    case 'end':
      return { tool: endSession, input: { repo, session: rest || undefined } };
    case 'help':
      return { reply: HELP };
    case undefined:
      return { reply: `Nothing was sent to a terminal. This chat takes commands:\n\n${HELP}` };
    default:
      return { reply: `That is not a command. To type it into the terminal, put \`/send\` before it.\n\n${HELP}` };
  }
}
