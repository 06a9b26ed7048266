import { Failure, isOneOfNames, type Session, shortId } from '@farhand/protocol';
import {
  enclosingRepo,
  LocalSession,
  listRepos,
  machineEngines,
  runnerStatus,
  SESSION_VARIABLE,
  worktreeAround,
} from '@farhand/runner';
import { type Client, signedInClient } from '../client/client.ts';
import { findExisting, requireName } from '../client/target.ts';
import { nothingToAttachTo } from './no-terminal.ts';

export type Chosen = { local: LocalSession } | { remote: Session; client: Client };

const START_ONE = 'Start one with `farhand run`, or name one that `farhand ls` shows.';

/** A running session of this machine: by id or repo, else the only one in this worktree or repo, else the only one. One with a terminal comes before any without. */
async function findLocal(home: string, target: string | undefined): Promise<LocalSession | undefined> {
  const wanted = target?.trim().replace(/\/+$/, '').toLowerCase();
  const worktree = wanted ? undefined : worktreeAround(home, process.cwd());
  const running = (await runnerStatus(home)).sessions;
  const sessions = running.filter(({ cwd }) => !worktree || worktreeAround(home, cwd)?.path === worktree.path);
  if (worktree && sessions.length === 0)
    throw new Failure('not_found', `No session is running in this worktree. ${START_ONE}`);
  const repo = wanted
    ? listRepos(home).find(({ name }) => isOneOfNames(wanted, [name]))
    : enclosingRepo(home, process.cwd());
  const inRepo = sessions.filter(({ cwd }) => repo && enclosingRepo(home, cwd)?.path === repo.path);
  const found = inRepo.length || (wanted && repo) ? inRepo : sessions.filter(({ id }) => id.startsWith(wanted ?? ''));
  const without = new Map(
    machineEngines(home).flatMap(({ name, label, supports }) => (supports.terminal ? [] : [[name, label]])),
  );
  const [match, ...others] = found.filter(({ engine }) => !without.has(engine));
  const [first] = found;
  if (first && !match) throw nothingToAttachTo(first.id, without.get(first.engine) ?? first.engine);
  if (match && others.length) {
    const choices = [match, ...others].map(({ id, engine, cwd }) => `${shortId(id)} (${engine} in ${cwd})`);
    throw new Failure('ambiguous', `Several sessions are running. Name one of them: ${choices.join(', ')}.`);
  }
  return match && LocalSession.find(home, ({ id }) => id === match.id);
}

async function askServer(home: string, target: string): Promise<Chosen> {
  try {
    const client = signedInClient(home);
    const remote = await findExisting(client, target, 'only');
    const local = await findLocal(home, remote.id);
    return local ? { local } : { remote, client };
  } catch (cause) {
    if (!(cause instanceof Failure && ['unavailable', 'unauthorized'].includes(cause.code))) throw cause;
    const fault = `No session on this machine has the id or repo ${target}, and only the server knows any other.`;
    throw new Failure(cause.code, `${fault} ${cause.message}`, { cause });
  }
}

/** This machine's own sessions come first, so that they can be reached with the server down. */
export async function chooseSession(home: string, target: string | undefined): Promise<Chosen> {
  if (target !== undefined) requireName(target, 'repo or session');
  const local = await findLocal(home, target);
  const chosen = local ? { local } : target && (await askServer(home, target));
  if (!chosen) throw new Failure('not_found', `No session is running on this machine. ${START_ONE}`);
  if (('local' in chosen ? chosen.local.record : chosen.remote).id === process.env[SESSION_VARIABLE]) {
    throw new Failure('conflict', 'This terminal is already inside that session. Attach from another one.');
  }
  return chosen;
}
