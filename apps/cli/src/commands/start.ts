import {
  Failure,
  MAX_MESSAGE_BYTES,
  type Session,
  type StartSession,
  shortId,
  type TimelineEvent,
} from '@farhand/protocol';
import { type Command, Option } from 'commander';
import { type Client, signedInClient } from '../client/client.ts';
import { throughOutage } from '../client/outage.ts';
import { REPO_HELP } from '../client/repo.ts';
import { openHome } from '../home.ts';
import { type PlaceOptions, placeToStart } from '../sessions/start-place.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';
import { valueOrStdin } from '../terminal/stdin.ts';
import { requireEngineWithTurns } from '../wait/require-turns.ts';
import { mayBeCommand, WAIT_HELP, waitForReply } from '../wait/wait.ts';

type Options = JsonOption & PlaceOptions & Pick<StartSession, 'engine' | 'model' | 'mode'> & { wait?: boolean };

async function firstEvents(client: Client, { id }: Session): Promise<TimelineEvent[]> {
  return (await throughOutage(() => client.call('GET /v1/sessions/{id}/events', { id }))).items;
}

/** What the machine said as it prepared the worktree, such as that the base could not be fetched. */
function worktreeWarnings(events: TimelineEvent[]): string[] {
  return events.flatMap(({ type, data }) => (type === 'notice' && data.code === 'worktree_warning' ? data.text : []));
}

/** The prompt is stored with the session, so its message is the first on the timeline. */
function idOfPrompt(events: TimelineEvent[], { id }: Session): string {
  const queued = events.find((event) => event.type === 'message.state');
  if (!queued) throw new Failure('internal', `Session ${shortId(id)} has started without its prompt.`);
  return queued.data.id;
}

export function startCommand(program: Command): void {
  program
    .command('start')
    .description('start a session in the background, on any of your machines')
    .argument('[prompt...]', 'its first message, or - to read it from standard input')
    .option('--repo <repo>', REPO_HELP)
    .option('--engine <engine>', "its engine (default: the repo's)")
    .option('-w, --worktree', 'work in a new git worktree, on a new branch')
    .option('-b, --branch <name>', 'the same, with a name for the branch')
    .option('--base <branch>', "the branch that a new worktree starts from (default: the repo's default branch)")
    .addOption(new Option('--checkout <branch>', 'work on an existing branch, in a worktree').conflicts('branch'))
    .addOption(
      new Option('--beside <session>', "work in that session's folder").conflicts([
        'worktree',
        'branch',
        'base',
        'checkout',
      ]),
    )
    .option('--model <model>', 'one of the models that the repo allows')
    .option('--mode <mode>', 'one of the permission modes that the repo allows')
    .option('--wait', WAIT_HELP)
    .option('--json', 'print JSON')
    .action(async (words: string[], options: Options) => {
      const client = signedInClient(openHome());
      const { engine, model, mode } = options;
      const prompt = words.length > 0 ? await valueOrStdin(words.join(' '), MAX_MESSAGE_BYTES) : '';
      if (options.wait && !prompt.trim())
        throw new Failure('invalid_request', '--wait needs a prompt, so nothing was started.');
      const { repo, place } = await placeToStart(client, options);
      if (options.wait) await requireEngineWithTurns(client, repo, engine ?? repo.engine);
      const body = { repoId: repo.id, ...place, prompt: prompt || undefined, engine, model, mode };
      const session = await client.call('POST /v1/sessions', { body });
      const events = session.worktree || options.wait ? await firstEvents(client, session) : [];
      for (const warning of worktreeWarnings(events)) console.error(oneLine(warning));
      const lines = [
        `Session ${shortId(session.id)}: ${client.url}/sessions/${session.id}`,
        `In ${session.repoName} on ${session.runnerName}.`,
        ...(session.worktree ? [`On the branch ${session.branch}, in ${session.cwd}`] : []),
        ...(session.base ? [`Its base is ${session.base}.`] : []),
        ...(session.settingUp ? ['The setup command is still running. The engine starts after it.'] : []),
      ];
      const text = lines.map(oneLine).join('\n');
      if (!options.wait) return print(options, session, text);
      console.error(text);
      const messageId = idOfPrompt(events, session);
      await waitForReply(client, { sessionId: session.id, messageId, isCommand: mayBeCommand(prompt) }, options);
    });
}
