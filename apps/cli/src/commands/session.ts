import { Failure, type Session, type SessionChanges, shortId } from '@farhand/protocol';
import type { Command } from 'commander';
import { type Client, signedInClient } from '../client/client.ts';
import { preferAnyAgent, preferRunningAgent } from '../client/prefer-agent.ts';
import { findExisting, findSession, SESSION_HELP, TARGET_HELP } from '../client/target.ts';
import { openHome } from '../home.ts';
import { AGENT_CANNOT_ALLOW, isInsideAgent } from '../inbox/own-session.ts';
import { describeSession } from '../sessions/details.ts';
import { fail } from '../terminal/explain.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';
import { handOverCommands } from './hand-over.ts';

type Steering = JsonOption & Pick<SessionChanges, 'model' | 'mode'>;

async function change(target: string, changes: SessionChanges, options: JsonOption, done: string): Promise<void> {
  const client = signedInClient(openHome());
  // Archiving is for sessions that have ended, as one that was resumed has.
  const { id } = await findSession(client, target, { exact: 'archived' in changes });
  const session = await client.call('PATCH /v1/sessions/{id}', { id, body: changes });
  print(options, session, `Session ${shortId(session.id)} is ${done}.`);
}

async function steer(target: string, { model, mode, ...options }: Steering): Promise<void> {
  if (model === undefined && mode === undefined)
    throw new Failure(
      'invalid_request',
      'Give --model or --mode. `farhand session show` lists those that are allowed.',
    );
  const client = signedInClient(openHome());
  if (mode !== undefined && (await isInsideAgent(client))) throw new Failure('forbidden', AGENT_CANNOT_ALLOW);
  const { id } = await findExisting(client, target, 'primary', { onBranch: preferAnyAgent });
  const session = await client.call('PATCH /v1/sessions/{id}', { id, body: { model, mode } });
  const now = [model && `the model ${session.model}`, mode && `the mode ${session.mode}`].filter(Boolean);
  print(options, session, oneLine(`Session ${shortId(id)} now has ${now.join(' and ')}.`));
}

function opened(client: Client, { id, title, engine, continuity }: Session): string {
  return oneLine(`${title ?? engine} (${continuity ?? 'setting up'}): ${client.url}/sessions/${id}`);
}

/** One that fails does not hold up the rest. */
async function resumeAll(client: Client, options: JsonOption): Promise<void> {
  const items: Session[] = [];
  for (const { id, access } of await client.list('GET /v1/overview/ended', { query: { shelf: 'interrupted' } })) {
    if (access !== 'drive') continue;
    await client.call('POST /v1/sessions/{id}/resume', { id }).then(
      (session) => items.push(session),
      (cause: Error) => fail(new Failure('launch_failed', `${shortId(id)}: ${cause.message}`, { cause })),
    );
  }
  print(
    options,
    { items, next: null },
    items.map((session) => opened(client, session)).join('\n') || 'Nothing was resumed.',
  );
}

export function sessionCommand(program: Command): void {
  const session = program.command('session').description('show, change, resume, fork or hand over a session');
  const command = (name: string, description: string): Command =>
    session.command(name).description(description).option('--json', 'print JSON');

  command('show', 'print its status, last turn, model, mode, context and quota')
    .argument('<target>', TARGET_HELP)
    .action(async (target: string, options: JsonOption) => {
      const client = signedInClient(openHome());
      const found = await findExisting(client, target, 'latest', { onBranch: preferRunningAgent });
      print(options, found, describeSession(found, client.url));
    });

  command('set', 'change its model or its permission mode between turns, for this session only')
    .argument('<target>', TARGET_HELP)
    .option('--model <model>', 'one of the models that `session show` lists')
    .option('--mode <mode>', 'one of the modes that `session show` lists')
    .action(steer);

  command('rename', 'give it a name; with none, it goes by its first prompt again')
    .argument('<session>', SESSION_HELP)
    .argument('[name...]')
    .action((target: string, words: string[], options: JsonOption) =>
      change(target, { name: words.join(' ') }, options, 'renamed'),
    );

  for (const [name, field, description] of [
    ['pin', 'pinned', 'keep it at the top of the overview'],
    ['archive', 'archived', 'put an ended one out of sight'],
  ] as const) {
    command(name, description)
      .argument('<session>', SESSION_HELP)
      .option('--undo', `un${name} it`)
      .action((target: string, { undo, ...options }: JsonOption & { undo?: boolean }) =>
        change(target, { [field]: !undo }, options, undo ? `no longer ${field}` : field),
      );
  }

  for (const [name, description] of [
    ['resume', 'go on from an ended one, with its name, worktree, model, mode and shares'],
    ['fork', 'start another with a copy of its conversation'],
  ] as const) {
    command(name, description)
      .argument('<session>', SESSION_HELP)
      .action(async (target: string, options: JsonOption) => {
        const client = signedInClient(openHome());
        const { id } = await findSession(client, target, {
          onBranch: preferAnyAgent,
          ownConversation: name === 'fork',
        });
        const next = await client.call(`POST /v1/sessions/{id}/${name}`, { id });
        print(options, next, opened(client, next));
      });
  }

  handOverCommands(command);

  command('resume-all', 'resume every session that was reaped or lost').action((options: JsonOption) =>
    resumeAll(signedInClient(openHome()), options),
  );
}
