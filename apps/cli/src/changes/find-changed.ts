import { Failure, type Session } from '@farhand/protocol';
import type { Client } from '../client/client.ts';
import { type Narrow, preferAnyAgent, preferRunningAgent } from '../client/prefer-agent.ts';
import { repoHere } from '../client/repo.ts';
import { findExisting, pickInRepo, TARGET_HELP } from '../client/target.ts';
import { openHome } from '../home.ts';

export const CHANGED_HELP = `${TARGET_HELP} (default: the session of the folder that you are in)`;

async function sessionHere(client: Client, narrow: Narrow): Promise<Session> {
  const repo = await repoHere(await client.list('GET /v1/repos'));
  if (!repo) throw new Failure('not_found', 'This folder is in no repo here. Name a repo or a session.');
  const { worktreeAround } = await import('@farhand/runner/folders');
  const around = worktreeAround(openHome(), process.cwd());
  const top = around?.repoPath === repo.path ? around.path : undefined;
  const sessions = await client.list('GET /v1/sessions', { query: { repoId: repo.id, limit: 1000 } });
  const here = sessions.filter(({ worktree, cwd }) => (top ? `${cwd}/`.startsWith(`${top}/`) : !worktree));
  const session = pickInRepo(narrow(here), 'This folder', 'latest');
  if (!session)
    throw new Failure('not_found', 'No session has worked in this folder. Name one: see `farhand ls --all`.');
  return session;
}

/** Any of several sessions will do if they show the same changes. In the repo's own folder, each has its own All. */
function oneIfSame(sessions: Session[], view: 'all' | 'uncommitted'): Session[] {
  const running = sessions.filter(({ state, watching }) => state !== 'ended' && !watching);
  const [first, ...others] = running.length > 0 ? running : sessions;
  if (!first || (view === 'all' && !first.worktree)) return sessions;
  const areSame = others.every(
    ({ workspaceId, branch }) => workspaceId === first.workspaceId && branch === first.branch,
  );
  return areSame ? [first] : sessions;
}

/**
 * The session whose changes a command means. With `needsTurns`, a shell will not do if there is an agent.
 * Otherwise, `view` is the diff that is wanted, if one is.
 */
export function findChanged(
  client: Client,
  target: string | undefined,
  { needsTurns, view }: { needsTurns: boolean; view?: 'all' | 'uncommitted' },
): Promise<Session> {
  const narrow: Narrow = (sessions) => {
    if (needsTurns) return preferAnyAgent(sessions);
    return view ? oneIfSame(preferRunningAgent(sessions), view) : preferRunningAgent(sessions);
  };
  if (target === undefined) return sessionHere(client, narrow);
  return findExisting(client, target, 'latest', { onBranch: narrow, ofRepo: narrow });
}
