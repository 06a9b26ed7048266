import { realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { repoKey } from '../repos/registry.ts';
import { statePath } from '../state/layout.ts';

function folderName(text: string): string {
  return text.replace(/[^\p{L}\p{N}._-]/gu, '-');
}

/**
 * Outside the repo, where its tools would find a second copy of every file and `git clean` would delete them.
 * Claude Code and Codex trust a worktree wherever it is, if they trust its repo.
 */
export function worktreesFolder(home: string, repoPath: string): string {
  const name = `${folderName(basename(repoPath))}-${repoKey(repoPath).slice(0, 8)}`;
  return join(statePath(realpathSync.native(home), 'worktrees'), name);
}

export function worktreePath(home: string, repoPath: string, branch: string): string {
  return join(worktreesFolder(home, repoPath), folderName(branch));
}
