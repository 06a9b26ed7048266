import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { Failure, MAX_BRIEF_BYTES, MAX_MESSAGE_BYTES, type Session, shortId, visible } from '@farhand/protocol';
import { type Command, Option } from 'commander';
import { type Client, signedInClient } from '../client/client.ts';
import { repeatIfCut } from '../client/outage.ts';
import { preferAnyAgent } from '../client/prefer-agent.ts';
import { findExisting, TARGET_HELP } from '../client/target.ts';
import { openHome } from '../home.ts';
import { editText } from '../terminal/editor.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';
import { valueOrStdin } from '../terminal/stdin.ts';

type Options = JsonOption & {
  engine: string;
  brief?: string;
  edit?: boolean;
  model?: string;
  mode?: string;
  interrupt?: boolean;
};

function findSource(client: Client, target: string): Promise<Session> {
  return findExisting(client, target, 'latest', { onBranch: preferAnyAgent, ownConversation: true });
}

function readBrief(path: string): Promise<string> {
  if (path === '-') return valueOrStdin(path, MAX_BRIEF_BYTES);
  return readFile(path, 'utf8').catch((cause: Error) => {
    throw new Failure('invalid_request', `The brief could not be read: ${cause.message}`, { cause });
  });
}

function fateOf({ id, state, watching }: Session, before: Session): string | false {
  if (before.state === 'ended') return false;
  if (state === 'ended') return `Session ${shortId(id)} was stopped.`;
  return watching
    ? 'Farhand cannot stop a conversation that it only watches. If it still runs, both edit the same folder.'
    : `Session ${shortId(id)} keeps running.`;
}

async function handOver(target: string, words: string[], options: Options): Promise<void> {
  const { engine, model, mode, interrupt } = options;
  if (options.brief === '-' && words.join(' ') === '-')
    throw new Failure('invalid_request', 'Standard input can be the brief or the message, and not both.');
  const client = signedInClient(openHome());
  const before = await findSource(client, target);
  const { id } = before;
  const prompt = words.length > 0 ? await valueOrStdin(words.join(' '), MAX_MESSAGE_BYTES) : undefined;
  const basis = options.edit ? await client.call('GET /v1/sessions/{id}/brief', { id }) : undefined;
  const edited = basis && editText('brief.md', basis.text);
  const brief = options.brief === undefined ? edited?.text : await readBrief(options.brief);
  const body = { id: randomUUID(), engine, brief, basis, prompt, model, mode, interrupt };
  const next = await repeatIfCut(() => client.call('POST /v1/sessions/{id}/fork', { id, body })).catch((error) => {
    if (edited?.text.trim()) console.error(`Your brief is kept. To try again, give --brief ${edited.path}`);
    else edited?.remove();
    throw error;
  });
  edited?.remove();
  const fate = fateOf(await client.call('GET /v1/sessions/{id}', { id }), before);
  const done = oneLine(`Handed over to ${next.engineLabel}, with a brief: ${client.url}/sessions/${next.id}`);
  print(options, next, [done, fate].filter(Boolean).join('\n'));
}

/** `command` adds a subcommand of `farhand session`. */
export function handOverCommands(command: (name: string, description: string) => Command): void {
  command('brief', 'print what another agent would be told of its work')
    .argument('<target>', TARGET_HELP)
    .action(async (target: string, options: JsonOption) => {
      const client = signedInClient(openHome());
      const brief = await client.call('GET /v1/sessions/{id}/brief', { id: (await findSource(client, target)).id });
      print(options, brief, visible(brief.text));
    });

  command('hand-over', 'stop its agent, and have another go on in the same folder from a brief')
    .argument('<target>', TARGET_HELP)
    .argument('[message...]', 'what follows the brief, or - for standard input; by default, to go on')
    .requiredOption('--engine <name>', 'the agent that takes over')
    .option('--edit', 'open the brief in $VISUAL or $EDITOR first')
    .addOption(new Option('--brief <file>', 'send this brief, or - for standard input').conflicts('edit'))
    .option('--model <model>', "one of the new agent's models")
    .option('--mode <mode>', "one of the new agent's permission modes")
    .option('--interrupt', 'stop the present agent even in the middle of a turn')
    .action(handOver);
}
