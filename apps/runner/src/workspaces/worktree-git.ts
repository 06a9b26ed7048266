import { dirname } from 'node:path';
import { Failure } from '@farhand/protocol';
import { Git, GitRefusal, WRITE_LIMIT_MS } from '../git/git.ts';
import type { Environment } from '../os/child.ts';

/** Its messages are in English, since `prefixOf` reads one. It takes no lock that could hold up an agent's own git. */
export function worktreeGit(folder: string, env: Environment): Git {
  return new Git(folder, { ...env, LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0' }, WRITE_LIMIT_MS);
}

/** In a worktree that is broken it fails, and does not answer for a checkout around it. */
export function gitAtTop(path: string, env: Environment): Git {
  return worktreeGit(path, { ...env, GIT_CEILING_DIRECTORIES: dirname(path) });
}

/** The path from the top of the repo's checkout down to the repo. */
export function prefixOf(git: Git): Promise<string> {
  return git.text(['rev-parse', '--show-prefix']).catch((error: unknown) => {
    if (!(error instanceof GitRefusal)) throw error;
    const cause = error.message.includes('not a git repository')
      ? 'is not a git checkout'
      : `is closed to git (${error.message.replace(/\s+/g, ' ')})`;
    throw new Failure('conflict', `${git.folder} ${cause}, so it can have no worktree. Start in the folder itself.`);
  });
}

export function linesOf(output: string | undefined, separator: string = '\n'): string[] {
  return output?.split(separator).filter(Boolean) ?? [];
}
