import { CHAT_COMMAND, CHAT_COMMANDS, Failure, type ToolName, typedPort } from '@farhand/protocol';
import { attempt } from '../../platform/attempt.ts';
import { type CommandWords, type Flags, readWords } from './command-words.ts';
import type { ModelAnswer } from './models/model.ts';

export const HELP: string = CHAT_COMMANDS.map(({ usage, summary }) => `- \`${usage}\`: ${summary}`).join('\n');

export interface CommandContext {
  /** Whether `@name` before a text is a repo, and not the text's own mention of a file. */
  meansRepo(name: string): Promise<boolean>;
  /** The chat's session. */
  sessionId: string | null;
  /** In the chat's time zone, as `2026-03-01`. */
  dayBefore(days: number): string;
}

type Call = [tool: ToolName, input: Record<string, unknown>];

interface Command {
  flags?: Flags;
  /** Its argument is for an agent or for git, and may begin with `@`. */
  takesText?: boolean;
  call(words: CommandWords, context: CommandContext): Call;
}

function need(text: string, what: string): string {
  if (!text) throw new Failure('invalid_request', `Say ${what}.`);
  return text;
}

function count(typed: string | true | undefined): number | undefined {
  if (typed === undefined || typed === '') return undefined;
  if (typed === true || !/^[1-9]\d{0,3}$/.test(typed))
    throw new Failure('invalid_request', `"${typed}" is not a number from 1 to 9999.`);
  return Number(typed);
}

const ofRepo = (tool: ToolName): Command => ({
  call: ({ repo, rest }) => [tool, { repo: repo ?? (rest || undefined) }],
});
const ofSession = (tool: ToolName): Command => ({
  call: ({ repo, rest }) => [tool, { repo, session: rest || undefined }],
});

const COMMANDS: Record<Exclude<(typeof CHAT_COMMANDS)[number]['name'], 'help'>, Command> = {
  inbox: ofRepo('list_asks'),
  sessions: ofRepo('list_sessions'),
  repos: { call: () => ['list_repos', {}] },
  read: ofRepo('read_terminal'),
  timeline: ofRepo('read_timeline'),
  use: {
    call: ({ repo, rest }) => ['read_terminal', { repo, session: need(rest, 'which session. `/sessions` lists them') }],
  },
  start: {
    flags: { engine: 'value', worktree: 'switch', beside: 'switch', mode: 'value', model: 'value' },
    takesText: true,
    call({ repo, flags, rest }, { sessionId }) {
      const beside =
        flags.beside === true ? need(sessionId ?? '', 'which session, with `/use SESSION` first') : flags.beside;
      return ['start_session', { repo, ...flags, beside, prompt: rest || undefined }];
    },
  },
  send: { takesText: true, call: ({ repo, rest }) => ['send_to_cli', { repo, text: need(rest, 'what to type') }] },
  wait: ofSession('wait_for_turn'),
  interrupt: ofSession('interrupt'),
  resume: ofSession('resume_session'),
  end: ofSession('end_session'),
  diff: {
    flags: { uncommitted: 'switch', turn: 'switch', part: 'value' },
    takesText: true,
    call({ repo, flags: { uncommitted, turn, part }, rest }) {
      if (uncommitted && turn) throw new Failure('invalid_request', 'Give `--uncommitted` or `--turn`, and not both.');
      const scope = turn ? 'last_turn' : uncommitted && 'uncommitted';
      return ['read_diff', { repo, scope, path: rest.replace(/^@/, '') || undefined, part: count(part) }];
    },
  },
  file: {
    flags: { part: 'value' },
    takesText: true,
    call: ({ repo, flags, rest }) => [
      'read_file',
      { repo, path: rest.replace(/^@/, '') || '.', part: count(flags.part) },
    ],
  },
  preview: {
    call({ repo, rest }) {
      const port = rest ? typedPort(rest) : undefined;
      if (Number.isNaN(port)) throw new Failure('invalid_request', `"${rest}" is not a port.`);
      return ['list_previews', { repo, port }];
    },
  },
  commit: {
    takesText: true,
    call: ({ repo, rest }) => ['commit', { repo, message: need(rest, "the commit's message") }],
  },
  push: ofSession('push'),
  pr: {
    flags: { draft: 'switch' },
    takesText: true,
    call({ repo, flags, rest }) {
      const [title, ...body] = need(rest, "the pull request's title").split(/\r?\n/);
      return ['open_pull_request', { repo, title, body: body.join('\n').trim(), draft: flags.draft && true }];
    },
  },
  undo: ofSession('undo'),
  work: {
    flags: { engine: 'value', worktree: 'switch' },
    takesText: true,
    call({ repo, flags, rest }) {
      if (!rest && Object.keys(flags).length === 0) return ['check_work', { repo }];
      return ['start_work', { repo, ...flags, objective: need(rest, 'what to do') }];
    },
  },
  pause: ofSession('pause_work'),
  continue: ofSession('resume_work'),
  stop: ofSession('stop_work'),
  search: {
    flags: { days: 'value' },
    takesText: true,
    call({ repo, flags, rest }, { dayBefore }) {
      const days = count(flags.days);
      return ['search', { repo, query: need(rest, 'what to search for'), since: days && dayBefore(days - 1) }];
    },
  },
  usage: { call: ({ rest }) => ['read_usage', { days: count(rest.toLowerCase() === 'today' ? '' : rest) }] },
};

async function callOf(command: Command, argument: string, context: CommandContext): Promise<Call> {
  const meansRepo = async (name: string): Promise<boolean> => !command.takesText || context.meansRepo(name);
  return command.call(await readWords(argument, command.flags, meansRepo), context);
}

function refused(failure: string): ModelAnswer {
  return { text: '', calls: [], failure };
}

/** A slash command as the step that a model would have taken for it. */
export async function parseCommand(text: string, context: CommandContext): Promise<ModelAnswer> {
  const [, typed = '', argument = ''] = CHAT_COMMAND.exec(text.trim()) ?? [];
  const known = CHAT_COMMANDS.find(({ name }) => name === typed.toLowerCase());
  if (!known)
    return refused(
      `\`/${typed}\` is not a command. \`/help\` lists them. To send it to the session, put \`/send\` before it.`,
    );
  if (known.name === 'help') return { text: HELP, calls: [] };
  const call = await attempt(callOf(COMMANDS[known.name], argument, context));
  if (call instanceof Failure) return refused(`${call.message} Use \`${known.usage}\`.`);
  return { text: '', calls: [{ name: call[0], input: call[1] }] };
}
