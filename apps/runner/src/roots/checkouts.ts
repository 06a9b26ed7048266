import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { type AddCheckout, Failure } from '@farhand/protocol';
import { quote } from 'shlex';
import { containsPath } from '../os/paths.ts';
import type { Machine } from '../state/machine.ts';
import { addRepo, findRepo } from '../workspaces/repos.ts';
import { worktreeAround } from '../workspaces/worktree-records.ts';
import { findMovedRepo, moveRepo } from './move-repo.ts';
import { realOrNone, requireRoots, rootProblem, spellOutPath } from './roots.ts';

/** Why this real path may not become a repo from afar, although it lies under a root. */
export function whyNotOffered(home: string, path: string): string | undefined {
  const own = realpathSync.native(home);
  if (containsPath(own, path) || containsPath(path, own)) return `${path} holds Farhand's own state.`;
  if (!existsSync(join(path, '.git'))) return `${path} is not a git checkout.`;
  return worktreeAround(home, path) && `${path} is a worktree of another repo.`;
}

/** What lies outside the roots gets one answer, whether it exists or not. */
function requireUnderRoot(home: string, typed: string): string {
  const roots = requireRoots(home);
  const spelt = [typed, typed.trim()].flatMap((each) => roots.map((root) => spellOutPath(each, root)));
  // No real path lies under a root that has become a link.
  const isUnderRoot = (path: string): boolean => roots.some((root) => path !== root && containsPath(root, path));
  const [path, ...others] = new Set(spelt.flatMap((each) => realOrNone(each) ?? []).filter(isUnderRoot));
  if (path && others.length === 0) return path;
  if (path) throw new Failure('ambiguous', `Say which you mean: ${[path, ...others].join(', ')}.`);
  const problems = roots.flatMap((root) => rootProblem(root) ?? []);
  throw new Failure('forbidden', [`There is no such folder under ${roots.join(' or ')}.`, ...problems].join(' '));
}

/** Adds a checkout for the server, which gives it no settings. */
export async function addCheckout(
  { home, env }: Pick<Machine, 'home' | 'env'>,
  request: Omit<AddCheckout, 'id'>,
): Promise<{ path: string; notes: string[] }> {
  const path = requireUnderRoot(home, request.path);
  if (findRepo(home, path)) return { path, notes: [] };
  const refusal = whyNotOffered(home, path);
  if (refusal) throw new Failure('forbidden', refusal);

  const lost = findMovedRepo(home, { path });
  if (lost && request.moved === undefined) {
    const choice = 'Say whether it has moved here, or this is another repo.';
    throw new Failure('conflict', `The repo ${lost.name} was at ${lost.path}, which is gone. ${choice}`);
  }
  if (!request.moved) return { path: addRepo(home, { path }, env).path, notes: [] };
  if (!lost) throw new Failure('conflict', 'No repo of that name has lost its folder, so nothing was moved.');
  // The owner allowed these for one folder, and the server must not carry them to another.
  if (lost.check || lost.setup || lost.mode || lost.modes || lost.ports?.length) {
    const cause = `${lost.name} has commands, modes or ports of its own, so it can be moved only on its machine.`;
    throw new Failure('forbidden', `${cause} Run \`farhand repo add ${quote(path)} --moved\` there.`);
  }
  return { path, notes: (await moveRepo(home, lost, path, env)).notes };
}
