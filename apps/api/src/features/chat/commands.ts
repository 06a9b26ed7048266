import { CHAT_COMMAND, CHAT_COMMANDS } from '@farhand/protocol';
import type { ModelAnswer } from './models/model.ts';

export const HELP: string = CHAT_COMMANDS.map(({ usage, summary }) => `- \`${usage}\`: ${summary}`).join('\n');

/** `@name` or `@"a name"`, then the rest. */
const LEADING_REPO = /^@(?:"([^"]+)"|(\S+))\s*([\s\S]*)$/;

function splitRepo(text: string): { repo?: string; rest: string } {
  const match = LEADING_REPO.exec(text);
  return match ? { repo: match[1] ?? match[2], rest: match[3] ?? '' } : { rest: text };
}

function call(name: string, input: Record<string, string | undefined>): ModelAnswer {
  return { text: '', calls: [{ name, input }] };
}

function reply(text: string): ModelAnswer {
  return { text, calls: [] };
}

/** A slash command as the step that a model would have taken for it. Undefined for plain words. */
export function parseCommand(text: string): ModelAnswer | undefined {
  const [, name, argument = ''] = CHAT_COMMAND.exec(text.trim()) ?? [];
  const { repo, rest } = splitRepo(argument);
  const onlyRepo = { repo: repo ?? (rest || undefined) };
  switch (name?.toLowerCase()) {
    case undefined:
      return undefined;
    case 'read':
      return call('read_terminal', onlyRepo);
    case 'send':
      return rest ? call('send_to_cli', { repo, text: rest }) : reply('Say what to type, as in `/send git status`.');
    case 'work':
      return rest ? call('start_work', { repo, objective: rest }) : call('check_work', { repo });
    case 'timeline':
      return call('read_timeline', onlyRepo);
    case 'repos':
      return call('list_repos', {});
    case 'sessions':
      return call('list_sessions', onlyRepo);
    case 'use':
      return rest
        ? call('read_terminal', { repo, session: rest })
        : reply('Say which session. `/sessions` lists them.');
    case 'end':
      return call('end_session', { repo, session: rest || undefined });
    case 'help':
      return reply(HELP);
    default:
      return reply(`That is not a command. To type it into the terminal, put \`/send\` before it.\n\n${HELP}`);
  }
}
