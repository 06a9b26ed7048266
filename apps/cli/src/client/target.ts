import {
  describeSuccession,
  Failure,
  isOneOfNames,
  type NamedRepo,
  pickRepo,
  repoLabel,
  type Session,
  shortId,
} from '@farhand/protocol';
import type { Client } from './client.ts';
import type { Narrow } from './prefer-agent.ts';

export const SESSION_HELP = 'a session by its name, its branch, its id or the 8 characters that `ls` shows';
export const TARGET_HELP = `a repo by name, or ${SESSION_HELP}`;

const MAX_CANDIDATES = 10;

/**
 * With `exact`, an id means that very session, even if it was resumed.
 * With `ownConversation`, it does so for one that was handed over.
 * With `forFolder`, any of several sessions will do if they all work in one folder.
 * `onBranch` chooses among the sessions of a branch. It has no say if the target is also a session's name.
 */
type Lookup = { exact?: boolean; ownConversation?: boolean; forFolder?: boolean; onBranch?: Narrow };
/** `ofRepo` chooses among the sessions of a repo. */
type ExistingLookup = Lookup & { ofRepo?: Narrow };

/** A session, or else the name of what may be a repo. */
export type Target = { session: Session; repo?: undefined } | { session?: undefined; repo: string };

/** An empty name is most often a variable that is not set, and must not stand for the default. */
export function requireName(name: string, what: string): void {
  if (!name.trim()) throw new Failure('invalid_request', `The name of the ${what} is empty. Say which one you mean.`);
}

function describeCandidate({ id, engine, repoName: name, runnerName, title, state }: Session): string {
  const facts = [`${engine} in ${repoLabel({ name, runnerName })}`, title && `"${title}"`, state === 'ended' && state];
  return `${shortId(id)} (${facts.filter(Boolean).join(', ')})`;
}

function onlyOne(candidates: Session[], fault: string): Session | undefined {
  if (candidates.length <= 1) return candidates[0];
  const named = candidates.slice(0, MAX_CANDIDATES).map(describeCandidate).join(', ');
  const more = candidates.length > MAX_CANDIDATES ? `, and ${candidates.length - MAX_CANDIDATES} more` : '';
  throw new Failure('ambiguous', `${fault} Name one of them: ${named}${more}.`);
}

/** The last of the sessions that went on from this one, as far as the member may see them. */
function latestOf(sessions: Session[], session: Session): Session {
  const successor = sessions.find(({ id }) => id === session.successorId);
  return successor ? latestOf(sessions, successor) : session;
}

function looksLikeId(target: string): boolean {
  return /^[0-9a-f]{8}[0-9a-f-]*$/i.test(target.trim());
}

function byId(sessions: Session[], target: string, { exact, ownConversation }: Lookup): Session | undefined {
  const prefix = target.trim().toLowerCase();
  const matches = looksLikeId(prefix) ? sessions.filter(({ id }) => id.startsWith(prefix)) : [];
  if (matches.length > 1) throw new Failure('ambiguous', `Several sessions start with ${prefix}. Give the whole id.`);
  const [match] = matches;
  if (!match || exact || (ownConversation && match.handedOver)) return match;
  const latest = latestOf(sessions, match);
  if (latest !== match) console.error(`Session ${shortId(match.id)} was ${describeSuccession(match, latest.id)}.`);
  return latest;
}

/** Each session reports its branch in its own time, so after a switch a shell may have the new one before its agent. */
function withAgentsBeside(matches: Session[], sessions: Session[]): Session[] {
  const isRunning = ({ state }: Session): boolean => state !== 'ended';
  const folders = matches.filter((each) => !each.agent && isRunning(each)).map(({ workspaceId }) => workspaceId);
  return sessions.filter(
    (each) => matches.includes(each) || (each.agent && isRunning(each) && folders.includes(each.workspaceId)),
  );
}

/** Those that have ended count only when none of that name or branch is running, and those that never launched last of all. */
function byNameOrBranch(sessions: Session[], target: string, { forFolder, onBranch }: Lookup): Session | undefined {
  const all = sessions.filter(
    (each) =>
      isOneOfNames(target, [each.name ?? undefined, each.branch ?? undefined]) && latestOf(sessions, each) === each,
  );
  const isNamed = all.some(({ name }) => isOneOfNames(target, [name ?? undefined]));
  const matches = onBranch && !isNamed ? onBranch(withAgentsBeside(all, sessions)) : all;
  const running = matches.filter(({ state }) => state !== 'ended');
  const launched = matches.filter(({ endReason }) => endReason !== 'launch_failed');
  const candidates = [running, launched].find((some) => some.length > 0) ?? matches;
  if (forFolder && new Set(candidates.map(({ workspaceId }) => workspaceId)).size === 1) return candidates[0];
  return onlyOne(candidates, `Several sessions have the name or branch ${target}.`);
}

function allSessions(client: Client): Promise<Session[]> {
  return client.list('GET /v1/sessions', { query: { limit: 1000 } });
}

/** A session that is shared alone, or whose repo was removed, has a repo that is not listed. */
function withReposOf(sessions: Session[], repos: NamedRepo[]): NamedRepo[] {
  const ofSessions = sessions
    .filter(({ state }) => state !== 'ended')
    .map(({ repoId: id, repoName: name, runnerName, cwd }) => ({ id, name, runnerName, path: cwd ?? '' }));
  return [...new Map([...ofSessions, ...repos].map((one) => [one.id, one])).values()];
}

function repoNamed(repos: NamedRepo[], name: string): NamedRepo | undefined {
  try {
    return pickRepo(repos, name);
  } catch (error) {
    if (error instanceof Failure && error.code === 'repo_not_found') return undefined;
    throw error;
  }
}

function noMatch(what: string, target: string): Failure {
  return new Failure('not_found', `No ${what} matches ${target}. See \`farhand ls --all\`.`);
}

/** For a command that takes no repo. */
export async function findSession(client: Client, target: string, lookup: Lookup = {}): Promise<Session> {
  requireName(target, 'session');
  const sessions = await allSessions(client);
  const session = byId(sessions, target, lookup) ?? byNameOrBranch(sessions, target, lookup);
  if (!session) throw noMatch('session', target);
  return session;
}

/** For a command that may open a session. A repo comes before a session's name, so that no renaming diverts a script. */
export async function findTarget(client: Client, target: string, onBranch: Narrow): Promise<Target> {
  requireName(target, 'repo or session');
  const isRepo = repoNamed(await client.list('GET /v1/repos'), target) !== undefined;
  const sessions = isRepo && !looksLikeId(target) ? [] : await allSessions(client);
  const session = byId(sessions, target, {}) ?? (isRepo ? undefined : byNameOrBranch(sessions, target, { onBranch }));
  return session ? { session } : { repo: target };
}

/** How a repo stands for a session: its `only` running one, its `primary` among several, or failing those its `latest`. */
type InRepo = 'only' | 'primary' | 'latest';

/** Of a repo's sessions, newest first. */
export function pickInRepo(sessions: Session[], name: string, inRepo: InRepo): Session | undefined {
  const running = sessions.filter(({ state, watching }) => state !== 'ended' && (inRepo === 'only' || !watching));
  const primary = inRepo === 'only' ? undefined : running.find((each) => each.primary);
  const latest = inRepo === 'latest' ? sessions[0] : undefined;
  return primary ?? onlyOne(running, `${name} has several sessions.`) ?? latest;
}

/** For a command that opens no session. */
export async function findExisting(
  client: Client,
  target: string,
  inRepo: InRepo,
  lookup: ExistingLookup = {},
): Promise<Session> {
  requireName(target, 'repo or session');
  const [repos, sessions] = await Promise.all([client.list('GET /v1/repos'), allSessions(client)]);
  const named = byId(sessions, target, lookup);
  if (named) return named;
  const repo = repoNamed(withReposOf(sessions, repos), target);
  const itsOwn = sessions.filter(({ repoId }) => repoId === repo?.id);
  const session = repo
    ? pickInRepo(lookup.ofRepo?.(itsOwn) ?? itsOwn, target, inRepo)
    : byNameOrBranch(sessions, target, lookup);
  if (!session) throw noMatch(inRepo === 'latest' ? 'session' : 'running session', target);
  return session;
}
