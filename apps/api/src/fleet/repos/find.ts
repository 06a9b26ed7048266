import { type RepoRow, type RunnerRow, repos, runners, type Transaction } from '@farhand/db';
import { type Access, type Choices, Failure, type NamedRepo, pickRepo } from '@farhand/protocol';
import { and, eq, isNull, or } from 'drizzle-orm';
import { cannotDrive, reposOpenTo, reposWithSharedSessions } from '../../identity/access.ts';
import type { AsMember } from '../../platform/context.ts';
import { transact } from '../../platform/transaction.ts';
import type { Fleet } from '../context.ts';
import { diagnoseRunner, neverPaired, ownRunners } from '../runners/connectivity.ts';
import { engineInfo } from '../runners/engines.ts';

export interface VisibleRepo extends RepoRow, NamedRepo {
  runner: RunnerRow;
  /** `sessions`: only some of its sessions are shared with the member, and not the repo. */
  access: Access | 'sessions';
}

/** With those of revoked runners, so that naming one can be answered with the real cause. */
export async function visibleRepos(ctx: AsMember<Fleet>): Promise<VisibleRepo[]> {
  const rows = await transact(ctx, (tx) =>
    tx
      .select({ repo: repos, runner: runners, mayView: reposOpenTo(ctx, 'view'), mayDrive: reposOpenTo(ctx, 'drive') })
      .from(repos)
      .innerJoin(runners, eq(runners.id, repos.runnerId))
      .where(and(or(reposOpenTo(ctx, 'view'), reposWithSharedSessions(ctx)), isNull(repos.removedAt)))
      .orderBy(repos.name, runners.name, repos.id),
  );
  return rows.map(({ repo, runner, mayView, mayDrive }) => ({
    ...repo,
    runner,
    runnerName: runner.name,
    revoked: runner.revokedAt !== null,
    access: mayDrive ? 'drive' : mayView ? 'view' : 'sessions',
  }));
}

export function usable(found: VisibleRepo[]): VisibleRepo[] {
  return found.filter(({ revoked }) => !revoked);
}

export async function getRepo(ctx: AsMember<Fleet>, id: string): Promise<VisibleRepo> {
  const repo = (await visibleRepos(ctx)).find((candidate) => candidate.id === id && candidate.access !== 'sessions');
  if (!repo) throw new Failure('not_found', 'You have no repo with that id. GET /v1/repos lists yours.');
  return repo;
}

/** Opening a session, and listing conversations, need the right to drive the repo itself. */
export function requireDrivable(ctx: AsMember<Fleet>, repo: VisibleRepo): VisibleRepo {
  if (repo.access !== 'drive')
    throw cannotDrive(ctx, repo.access === 'view' ? repo.name : `some sessions of ${repo.name}`);
  return repo;
}

export async function resolveRepo(ctx: AsMember<Fleet>, name: string | undefined): Promise<VisibleRepo> {
  const all = await visibleRepos(ctx);
  if (all.length === 0) throw await whyNoRepos(ctx);
  return pickRepo(all, name);
}

/** A runner tells of its repos when it connects, so one that is not connected is the likelier cause. */
export async function whyNoRepos(ctx: AsMember<Fleet>): Promise<Failure> {
  const own = await ownRunners(ctx);
  const runner = own.find(({ id }) => ctx.links.online(id)) ?? own.at(-1);
  if (!runner) return neverPaired(ctx);
  const none = new Failure(
    'repo_not_found',
    `No repo is registered. On ${runner.name}, run \`farhand repo add PATH\`.`,
  );
  return (await diagnoseRunner(ctx, runner.id)) ?? none;
}

export function isAgent(repo: VisibleRepo, engine: string): boolean {
  return engineInfo(repo.runner, engine).agent;
}

/** What the machine's owner allows in a repo. */
export async function choicesOf(tx: Transaction, repoId: string): Promise<Choices> {
  const [repo] = await tx.select({ choices: repos.choices }).from(repos).where(eq(repos.id, repoId));
  return repo?.choices ?? {};
}

export async function repoPathOf(tx: Transaction, repoId: string): Promise<string> {
  const [repo] = await tx.select({ path: repos.path }).from(repos).where(eq(repos.id, repoId));
  return repo?.path ?? '';
}
