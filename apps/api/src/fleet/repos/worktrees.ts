import { randomBytes } from 'node:crypto';
import { Failure, holdsSecret, maskSecrets, type RemoveWorktree, type Worktree } from '@farhand/protocol';
import { audit } from '../../identity/audit.ts';
import type { AsMember } from '../../platform/context.ts';
import { transact } from '../../platform/transaction.ts';
import type { Fleet } from '../context.ts';
import { requireOnline } from '../runners/connectivity.ts';
import { getRepo, requireDrivable, type VisibleRepo } from './find.ts';

/** Git reads, or deletes, every file of a worktree. */
const DEADLINE_MS = 50_000;
const WORDS_IN_BRANCH = 4;

/** `farhand/fix-the-login-page-3fa9`. The digits keep sessions with one prompt apart. */
function branchFor(prompt: string): string {
  const plain = maskSecrets(prompt).slice(0, 200).normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const words = plain.match(/\b[a-z0-9]{1,16}\b/g)?.slice(0, WORDS_IN_BRANCH) ?? [];
  return `farhand/${[...words, randomBytes(2).toString('hex')].join('-')}`;
}

/** The machine is asked first, so that a name which is taken leaves no failed session behind. */
export async function planWorktree(
  ctx: AsMember<Fleet>,
  repo: VisibleRepo,
  wanted: true | string,
  prompt = '',
): Promise<{ branch: string; create: true }> {
  const branch = wanted === true ? branchFor(prompt) : wanted;
  if (holdsSecret(branch))
    throw new Failure(
      'invalid_request',
      'That branch name looks like a secret, and others would see it. Choose another.',
    );
  await ctx.links.ask(repo.runnerId, 'worktree.check', { repoPath: repo.path, branch });
  return { branch, create: true };
}

export async function reachableRepo(ctx: AsMember<Fleet>, id: string): Promise<VisibleRepo> {
  const repo = requireDrivable(ctx, await getRepo(ctx, id));
  await requireOnline(ctx, repo.runnerId);
  return repo;
}

export async function listWorktrees(ctx: AsMember<Fleet>, repoId: string): Promise<Worktree[]> {
  const { runnerId, path: repoPath } = await reachableRepo(ctx, repoId);
  return (await ctx.links.ask(runnerId, 'worktree.list', { repoPath }, DEADLINE_MS)).items;
}

export async function removeWorktree(ctx: AsMember<Fleet>, repoId: string, request: RemoveWorktree): Promise<Worktree> {
  const { runnerId, path: repoPath, name } = await reachableRepo(ctx, repoId);
  const removed = await ctx.links.ask(runnerId, 'worktree.remove', { repoPath, ...request }, DEADLINE_MS);
  const detail = { repo: name, worktree: removed.name, discarded: removed.unsaved ?? 'nothing' };
  await transact(ctx, (tx) => audit(tx, ctx, 'worktree.removed', repoId, detail));
  return removed;
}
