import { Failure, type Session, type SessionChanges, shortId } from '@farhand/protocol';
import type { Command } from 'commander';
import { type Client, signedInClient } from '../client/client.ts';
import { findSession } from '../client/target.ts';
import { openHome } from '../home.ts';
import { fail } from '../terminal/explain.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';

const SESSION_HELP = 'its id, or the 8 characters that `ls --all` shows';

async function idOf(client: Client, target: string): Promise<string> {
  const session = await findSession(client, target);
  if (!session) throw new Failure('not_found', `No session matches ${target}. See \`farhand ls --all\`.`);
  return session.id;
}

async function change(target: string, changes: SessionChanges, options: JsonOption, done: string): Promise<void> {
  const client = signedInClient(openHome());
  const session = await client.call('PATCH /v1/sessions/{id}', { id: await idOf(client, target), body: changes });
  print(options, session, `Session ${shortId(session.id)} is ${done}.`);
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
  const session = program.command('session').description('rename, pin, archive, resume or fork a session');
  const command = (name: string, description: string): Command =>
    session.command(name).description(description).option('--json', 'print JSON');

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
        const next = await client.call(`POST /v1/sessions/{id}/${name}`, { id: await idOf(client, target) });
        print(options, next, opened(client, next));
      });
  }

  command('resume-all', 'resume every session that was reaped or lost').action((options: JsonOption) =>
    resumeAll(signedInClient(openHome()), options),
  );
}
