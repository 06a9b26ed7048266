import { realpath } from 'node:fs/promises';
import { Failure, type SessionFolder } from '@farhand/protocol';
import { containsPath } from '../os/paths.ts';
import { checkoutAround, findAllowedFolder } from '../review/checkout.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import { statePath } from '../state/layout.ts';
import { worktreeAround } from '../workspaces/worktree-records.ts';

/** All but `userHome` are real paths. */
export interface WorkspaceRoot {
  /** The repo's folder or the worktree: what the paths of Changes start from. */
  root: string;
  /** Where the session is now. It is the root, or lies under it. */
  cwd: string;
  /** Farhand's own folder, if the root holds its secrets. Nothing in it belongs to the workspace. */
  closed?: string;
  /** What `~` stands for. */
  userHome?: string;
}

/** The workspace that the server means, also after the session has ended. Throws if this machine does not allow it. */
export async function findWorkspaceRoot(registry: SessionRegistry, folder: SessionFolder): Promise<WorkspaceRoot> {
  const allowed = await findAllowedFolder(registry, folder);
  const cwd = allowed.git.folder;
  const checkout = await checkoutAround(registry.machine.home, allowed).catch((error: unknown) => {
    // It is no checkout, or git is missing.
    if (error instanceof Failure && error.code === 'conflict') return undefined;
    throw error;
  });
  const home = await realpath(registry.machine.home);
  const around = [worktreeAround(home, cwd)?.path, allowed.repo?.folder, registry.find(folder.sessionId)?.record.cwd];
  const root = await realpath(checkout?.git.folder ?? around.find((path) => path && containsPath(path, cwd)) ?? cwd);
  const closed = containsPath(root, statePath(home, 'pairing.json')) ? home : undefined;
  return { root, cwd, closed, userHome: registry.machine.env.HOME };
}
