import { Failure, type NamedRepo, pickRepo, type Session, shortId } from '@farhand/protocol';
import type { Command } from 'commander';
import { type Client, signedInClient } from '../client/client.ts';

import { findSession, TARGET_HELP } from '../client/target.ts';
import { openHome } from '../home.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';

/** Stopping cannot be undone, so a repo stands for a session only when it has just the one. */
async function onlySessionIn(client: Client, repo: string): Promise<Session | undefined> {
  const [repos, sessions] = await Promise.all([client.list('GET /v1/repos'), client.list('GET /v1/sessions')]);
  const running = sessions.filter(({ state }) => state !== 'ended');
  // A session that is shared alone, or whose repo was removed, has a repo that is not listed.
  const ofSessions = running.map(({ repoId: id, repoName: name, runnerName, cwd }) => ({
    id,
    name,
    runnerName,
    path: cwd ?? '',
  }));
  const byId = new Map<string, NamedRepo>([...ofSessions, ...repos].map((one) => [one.id, one]));
  const { id: pickedId } = pickRepo([...byId.values()], repo);
  const live = running.filter(({ repoId }) => repoId === pickedId);
  if (live.length > 1) {
    const ids = live.map(({ id }) => shortId(id)).join(', ');
    throw new Failure('ambiguous', `${repo} has several sessions. Name one of them: ${ids}.`);
  }
  return live[0];
}

function unlessNoRepo(error: unknown): undefined {
  if (!(error instanceof Failure && error.code === 'repo_not_found')) throw error;
}

export function stopCommand(program: Command): void {
  program
    .command('stop')
    .description('end a session, and what it started')
    .argument('<target>', TARGET_HELP)
    .option('--json', 'print JSON')
    .action(async (target: string, options: JsonOption) => {
      const client = signedInClient(openHome());
      const { id } =
        (await findSession(client, target)) ?? (await onlySessionIn(client, target).catch(unlessNoRepo)) ?? {};
      if (!id) throw new Failure('not_found', `No running session matches ${target}. See \`farhand ls\`.`);
      const session = await client.call('POST /v1/sessions/{id}/stop', { id });
      print(options, session, oneLine(`Session ${shortId(id)} in ${session.repoName} has ended.`));
    });
}
