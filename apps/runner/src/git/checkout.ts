import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../os/files.ts';
import type { Git } from './git.ts';

/** A checkout's git folder, and its commit as `base`. There is no commit before the first, and neither outside git. */
export function readCheckout(git: Git): { gitDir?: string; base?: string } {
  const output = git.textSync(['rev-parse', '--absolute-git-dir', '--verify', '--quiet', 'HEAD']);
  const [gitDir, base] = output.split('\n').filter(Boolean);
  return { gitDir, base };
}

/** The same for a folder that a session has moved to, whose history may have left the session's own before `base`. */
export function readMovedCheckout(git: Git, from: { base?: string }): { gitDir?: string; base?: string } {
  const shared = from.base && git.textSync(['merge-base', from.base, 'HEAD']).trim();
  return { gitDir: readCheckout(git).gitDir, base: shared || from.base };
}

/** Read from the file and not asked of git, since every status report needs it. */
export function currentBranch(gitDir: string | undefined): string | undefined {
  const head = gitDir && ifPresent(() => readFileSync(join(gitDir, 'HEAD'), 'utf8'));
  // A repository that keeps its refs in tables has `.invalid` here.
  return head?.match(/^ref: refs\/heads\/([^.].*)/)?.[1];
}
