import type { SessionFolder } from '@farhand/protocol';
import { CheckpointStore } from '../checkpoints/store.ts';
import type { Git } from '../git/git.ts';
import { containsPath } from '../os/paths.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import type { Session } from '../sessions/session.ts';
import { followMove } from '../workspaces/follow-move.ts';
import { owningRepo } from '../workspaces/inside.ts';
import { type Checkout, findCheckout } from './checkout.ts';

/** What the server would name for a session that this runner has a record of. */
export function folderOf({ machine }: SessionRegistry, { record }: Session): SessionFolder {
  const repoPath = record.repoPath ?? owningRepo(machine.home, record.cwd)?.path ?? record.cwd;
  return {
    sessionId: record.id,
    repoPath: followMove(machine.home, repoPath, { startedAt: record.createdAt }),
    cwd: record.cwd,
  };
}

export async function findStore(
  registry: SessionRegistry,
  folder: SessionFolder,
): Promise<Checkout & { store: CheckpointStore }> {
  const checkout = await findCheckout(registry, folder);
  return { ...checkout, store: await CheckpointStore.open(registry.machine.home, checkout.git) };
}

/** The running sessions that work on this folder's files. One in another checkout inside it, such as a worktree, does not. */
export async function sessionsIn(registry: SessionRegistry, git: Git): Promise<Session[]> {
  const checkout = await git.text(['rev-parse', '--absolute-git-dir']);
  return registry.running().filter((session) => {
    const { cwd, gitDir } = session.place();
    if (gitDir !== checkout) return gitDir === undefined && containsPath(git.folder, cwd);
    return containsPath(git.folder, cwd) || containsPath(cwd, git.folder);
  });
}
