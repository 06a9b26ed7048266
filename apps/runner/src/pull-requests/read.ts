import {
  MAX_PULL_REQUEST_TITLE,
  type NoPullRequest,
  type PullRequest,
  type PullRequestCheck,
  type PullRequestFacts,
  type PullRequestOrNone,
} from '@farhand/protocol';
import type { BaseBranch } from '../git/base-branch.ts';
import type { Git } from '../git/git.ts';
import { positionOf } from '../git/position.ts';
import type { Environment } from '../os/child.ts';
import { baseOf } from '../review/base.ts';
import { remoteFor, whyNoBranch } from '../review/push.ts';
import { keptLink } from '../review/push-link.ts';
import type { Machine } from '../state/machine.ts';
import { readChecks } from './checks.ts';
import { readComments } from './comments.ts';
import { findPull, type Pull } from './find.ts';
import { type Forge, findForge } from './forge.ts';
import { NoForge } from './gh.ts';
import { forgeText } from './text.ts';

function factsOf(pull: Pull, checks: PullRequestCheck[], checksUnread: string | null): PullRequestFacts {
  const count = (wanted: string): number => checks.filter(({ state }) => state === wanted).length;
  return {
    url: pull.html_url,
    number: pull.number,
    state: pull.merged_at ? 'merged' : pull.state,
    draft: pull.draft ?? false,
    branch: pull.head.ref,
    base: pull.base.ref,
    commit: pull.head.sha,
    checkCounts: { passed: count('passed'), failed: count('failed'), pending: count('pending') },
    checksUnread,
  };
}

/** Without its checks and comments. `checksUnread` says why. */
export function describeBriefly({ target }: Forge, pull: Pull, checksUnread: string | null): PullRequest {
  const title = forgeText(pull.title, MAX_PULL_REQUEST_TITLE);
  return { ...factsOf(pull, [], checksUnread), title, checks: [], comments: [], moreComments: false, target };
}

export async function describePull(forge: Forge, pull: Pull): Promise<PullRequest> {
  const [{ checks, unread }, comments] = await Promise.all([
    readChecks(forge, pull.head.sha, { explain: true }),
    readComments(forge, pull.number),
  ]);
  return { ...describeBriefly(forge, pull, null), ...factsOf(pull, checks, unread), checks, ...comments };
}

/** The checkout's branch, and the base that its pull request goes into. Fails as `NoForge` if it can have none. */
export async function branchAndBase(home: string, git: Git): Promise<{ branch: string; base: BaseBranch }> {
  const [{ branch }, base] = await Promise.all([positionOf(git), baseOf(home, git)]);
  if (!branch) throw new NoForge(await whyNoBranch(git));
  if (!base) throw new NoForge('The repo has no default branch for a pull request to go into.');
  if (branch === base.name)
    throw new NoForge(
      `${branch} is the base branch, and a pull request needs another. Make one with \`git switch -c NAME\`.`,
    );
  return { branch, base };
}

export async function readPullRequest({ home, env }: Machine, git: Git): Promise<PullRequestOrNone> {
  async function none(fields: Pick<NoPullRequest, 'target' | 'unavailable'>): Promise<NoPullRequest> {
    const { branch } = await positionOf(git);
    const remote = branch && (await remoteFor(git, branch));
    const link = (branch && remote && (await keptLink(git, branch, remote))) || null;
    return { state: 'none', url: null, number: null, checks: [], branch, link, ...fields };
  }
  try {
    const { branch, base } = await branchAndBase(home, git);
    const forge = await findForge(git, env, branch, base.name);
    const pull = await findPull(git, forge);
    return await (pull ? describePull(forge, pull) : none({ target: forge.target, unavailable: null }));
  } catch (error) {
    if (error instanceof NoForge) return none({ target: null, unavailable: error.message });
    throw error;
  }
}

/** For a list, and so in few requests. */
export async function readFacts(
  git: Git,
  env: Environment,
  branch: string,
  base: string,
): Promise<PullRequestFacts | null> {
  const forge = await findForge(git, env, branch, base);
  const pull = await findPull(git, forge);
  if (!pull) return null;
  const { checks, unread } = await readChecks(forge, pull.head.sha, { explain: false });
  return factsOf(pull, checks, unread);
}
