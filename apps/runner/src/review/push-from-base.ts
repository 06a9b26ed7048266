import type { Unpushed } from '@farhand/protocol';
import type { Git } from '../git/git.ts';
import { baseOf } from './base.ts';

/** The commits of the local base that would go to the remote along with this branch. Undefined if there are none. */
export async function commitsFromBase(
  home: string,
  git: Git,
  { branch, head, remote }: { branch: string; head: string; remote: string },
): Promise<Unpushed['fromBase']> {
  const base = await baseOf(home, git);
  const theirs = base?.upstream?.commit;
  if (!base?.local || base.name === branch || base.local === theirs) return undefined;
  // A first push to an empty remote takes the whole history, as anyone expects.
  if (!(await git.find('for-each-ref', '--count=1', `refs/remotes/${remote}/`))) return undefined;
  const shared = (await git.find('merge-base', '--all', head, base.local))?.split('\n');
  if (!shared) return undefined;
  const countWithout = async (...known: string[]): Promise<number> =>
    Number(await git.text(['rev-list', '--count', ...shared, '--not', ...known, '--']));
  const onRemote = `--remotes=${remote}`;
  const [commits, unpushed] = await Promise.all([
    countWithout(theirs ?? onRemote),
    countWithout(theirs ?? onRemote, onRemote),
  ]);
  return commits > 0 ? { commits, unpushed } : undefined;
}
