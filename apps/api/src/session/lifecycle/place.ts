import { randomBytes } from 'node:crypto';
import type { LaunchRequest } from '@farhand/db';
import { Failure, holdsSecret, maskSecrets, type StartSession, type WantedWorktree } from '@farhand/protocol';
import type { VisibleRepo } from '../../fleet/repos/find.ts';
import { reachableRepo } from '../../fleet/repos/worktrees.ts';
import type { MemberContext } from '../context.ts';
import { getSession } from '../find.ts';
import { repoToReopen, sameWorktree } from './predecessor.ts';

/** Well past the runner's own limit for a fetch. */
const PLAN_DEADLINE_MS = 30_000;
const WORDS_IN_BRANCH = 4;

/** Where in its repo a session starts. `notes` are for the person. */
export interface Place {
  launch: Pick<LaunchRequest, 'worktree' | 'beside'>;
  notes: string[];
}

function invalid(message: string): Failure {
  return new Failure('invalid_request', message);
}

function requireOnePlace({ worktree, checkout, inWorktree, beside, base, conversationId, ticket }: StartSession): void {
  // An existing branch gets a worktree anyway, so asking for one as well is no contradiction.
  const places = { worktree: checkout && worktree === true ? undefined : worktree, checkout, inWorktree, beside };
  const [first, second] = Object.entries(places).flatMap(([name, value]) => (value ? name : []));
  if (second)
    throw invalid(`\`${first}\` and \`${second}\` each say where the session works. Leave out one of the two.`);
  if (base && !worktree && !checkout) {
    const remedy = first ? `With \`${first}\`, leave it out.` : 'Give `worktree` too, or leave it out.';
    throw invalid(`\`base\` is the branch that a new worktree starts from. ${remedy}`);
  }
  if (first && (conversationId || (ticket && !inWorktree))) {
    const cause = `${ticket ? '`farhand run`' : 'A conversation'} stays in its own folder, so it cannot go with \`${first}\``;
    throw invalid(`${cause}. Leave out one of the two.`);
  }
}

/** The repo that a request names, by its id or by a session in it. */
export async function repoToStartIn(ctx: MemberContext, request: StartSession): Promise<VisibleRepo> {
  const { repoId, beside } = request;
  if (!beside) {
    if (!repoId) throw invalid('Say where the session works: give `repoId`, or `beside` with the id of a session.');
    return reachableRepo(ctx, repoId);
  }
  const neighbour = await getSession(ctx, beside);
  if (repoId && repoId !== neighbour.repoId) throw invalid('That session is in another repo. Leave out `repoId`.');
  return repoToReopen(ctx, neighbour);
}

/** `farhand/fix-the-login-page-3fa9`. The digits keep sessions with one prompt apart. */
export function branchFor(prompt: string, ...more: string[]): string {
  const plain = maskSecrets(prompt).slice(0, 200).normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const words = plain.match(/\b[a-z0-9]{1,16}\b/g)?.slice(0, WORDS_IN_BRANCH) ?? [];
  return `farhand/${[...words, ...more, randomBytes(2).toString('hex')].join('-')}`;
}

function wantedBy({ worktree, checkout, inWorktree, base }: StartSession, about: string): WantedWorktree | undefined {
  if (inWorktree) return { kind: 'existingWorktree', name: inWorktree };
  if (checkout) return { kind: 'existingBranch', name: checkout, base };
  return worktree ? { kind: 'newBranch', name: worktree === true ? branchFor(about) : worktree, base } : undefined;
}

/** The machine is asked first, so that a name which is taken leaves no failed session behind. */
export async function planPlace(
  ctx: MemberContext,
  repo: VisibleRepo,
  request: StartSession,
  about: string = '',
): Promise<Place> {
  requireOnePlace(request);
  const { beside } = request;
  if (beside) return { launch: { beside, worktree: sameWorktree(await getSession(ctx, beside)) }, notes: [] };
  const wanted = wantedBy(request, about);
  if (!wanted) return { launch: {}, notes: [] };
  if (wanted.kind !== 'existingWorktree' && holdsSecret(wanted.name))
    throw invalid('That branch name looks like a secret, and others would see it. Choose another.');
  const params = { repoPath: repo.path, wanted };
  const { worktree, notes } = await ctx.links.ask(repo.runnerId, 'worktree.plan', params, PLAN_DEADLINE_MS);
  return { launch: { worktree }, notes };
}
