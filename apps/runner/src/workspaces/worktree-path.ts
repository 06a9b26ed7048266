import { realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { statePath } from '../state/layout.ts';
import { repoKey } from './repos.ts';

function folderName(text: string): string {
  return text.replace(/[^\p{L}\p{N}._-]/gu, '-');
}

/**
 * Outside the repo, where its tools would find a second copy of every file and `git clean` would delete them.
 * An agent that trusts a repo also trusts its worktrees, wherever they are.
 */
export function worktreesFolder(home: string, repoPath: string): string {
  const name = `${folderName(basename(repoPath))}-${repoKey(repoPath).slice(0, 8)}`;
  return join(statePath(realpathSync.native(home), 'worktrees'), name);
}

export function worktreePath(home: string, repoPath: string, branch: string): string {
  return join(worktreesFolder(home, repoPath), folderName(branch));
}
