import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../engines/environment.ts';
import type { SessionRecord } from '../host/contract.ts';
import { ifPresent } from '../state/files.ts';

/** It reads two small files, and a launch waits for it. */
const LOOK_LIMIT_MS = 3000;

/** Where a folder's checkout stands. It has no `base` before the first commit, and nothing outside git. */
export function readCheckout(cwd: string, env: Environment): Pick<SessionRecord, 'base' | 'gitDir'> {
  const args = ['rev-parse', '--absolute-git-dir', '--verify', '--quiet', 'HEAD'];
  const { stdout } = spawnSync('git', args, { cwd, env, encoding: 'utf8', timeout: LOOK_LIMIT_MS });
  const [gitDir, base] = stdout?.split('\n').filter(Boolean) ?? [];
  return { gitDir, base };
}

/** Read from the file and not asked of git, since it is looked at with every status. */
export function currentBranch({ gitDir }: SessionRecord): string | undefined {
  const head = gitDir && ifPresent(() => readFileSync(join(gitDir, 'HEAD'), 'utf8'));
  // A repository that keeps its refs in tables has `.invalid` here.
  return head?.match(/^ref: refs\/heads\/([^.].*)/)?.[1];
}
