import type { Handlers, WORKTREE_METHODS } from '@farhand/protocol';
import type { Fleet } from '../sessions/fleet.ts';
import { listWorktrees, removeWorktree } from './manage.ts';
import { checkWorktree } from './open.ts';

export function worktreeHandlers(fleet: Fleet): Handlers<typeof WORKTREE_METHODS> {
  return {
    'worktree.check': ({ repoPath, branch }) => checkWorktree(fleet.machine, repoPath, branch).then(() => ({})),
    'worktree.list': async ({ repoPath }) => ({ items: await listWorktrees(fleet, repoPath) }),
    'worktree.remove': ({ repoPath, ...request }) =>
      fleet.inTurn(repoPath, () => removeWorktree(fleet, repoPath, request)),
  };
}
