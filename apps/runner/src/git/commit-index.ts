import { readFileSync } from 'node:fs';
import { ifPresent } from '../os/files.ts';
import type { Git, GitOptions } from './git.ts';
import { indexFileOf } from './index-copy.ts';
import type { Position } from './position.ts';

/**
 * The steps of `git commit --only`, which cannot be used: it reads the files from disk again, ignored ones included.
 * They are one process, so that the lock is freed and the index follows the commit even if the daemon dies.
 */
const SCRIPT = String.raw`
index=$1 chosen=$2 head=$3 branch=$4 parent=$5 concludes=$6 lock=$1.lock
refuse() { echo "$1" >&2; exit 1; }

(set -C; : > "$lock") || refuse "Another git process seems to be running. If none is, remove $lock."
trap 'rm -f "$lock"' EXIT
trap : HUP INT PIPE TERM

[ "$(git rev-parse --quiet --verify HEAD)" = "$head" ] && [ "$(git branch --show-current)" = "$branch" ] ||
  refuse "HEAD has just moved."
for state in MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD; do
  [ -n "$concludes" ] || [ ! -e "$(git rev-parse --git-path $state)" ] ||
    refuse "A merge or a cherry-pick has just begun."
done

# Git runs its editor after the pre-commit hook, and commits nothing if that fails. This one fails if the hook staged
# a file that was not chosen. The last character makes a comment of the argument that git adds.
export FARHAND_PARENT="$parent" FARHAND_CHOSEN="$chosen"
staged='git -c core.quotePath=false diff-index --cached --name-only --ignore-submodules=none "$FARHAND_PARENT" --'
GIT_INDEX_FILE=$chosen sh -c "$staged" > "$chosen.names" || exit
guard="$staged"' | LC_ALL=C grep -avxFf "$FARHAND_CHOSEN.names" > "$FARHAND_CHOSEN.added"; [ $? -eq 1 ] #'

GIT_EDITOR=$guard GIT_INDEX_FILE=$chosen git commit --quiet --cleanup=whitespace --edit --no-status --no-verbose --file=-
status=$?
# Ended by a signal, git may have made the commit.
[ $status -eq 0 ] || [ $status -gt 128 ] || exit $status

if [ -e "$index" ]; then cp -p "$index" "$lock"; else GIT_INDEX_FILE=$lock git read-tree --empty; fi || exit
if [ -n "$concludes" ] && [ "$(git rev-parse HEAD)" != "$head" ]; then
  GIT_INDEX_FILE=$lock git read-tree --reset -i HEAD || exit
fi
git -c core.quotePath=true diff-tree -r --no-renames --ignore-submodules=none "$parent" HEAD -- |
  sed 's/^:[0-7]* \([0-7]*\) [0-9a-f]* \([0-9a-f]*\) ./\1 \2/' |
  GIT_INDEX_FILE=$lock git update-index --index-info || exit
GIT_INDEX_FILE=$lock git update-index -q --unmerged --refresh > /dev/null
trap - EXIT
mv -f "$lock" "$index" && exit $status
`;

/**
 * Commits the index in `file` if the checkout is still `at` that position. `input` is the message. If a hook stages
 * other files, nothing is committed, and their names are returned. A commit that `concludes` a merge or the like
 * takes the place of all that was staged.
 */
export async function commitIndex(
  git: Git,
  file: string,
  at: Position & { concludes: boolean },
  options: GitOptions,
): Promise<string[]> {
  const parent = at.head ?? (await git.empty('tree'));
  try {
    await git.script(
      SCRIPT,
      [await indexFileOf(git), file, at.head ?? '', at.branch ?? '', parent, at.concludes ? 'yes' : ''],
      options,
    );
    return [];
  } catch (error) {
    const added = ifPresent(() => readFileSync(`${file}.added`, 'utf8'));
    if (!added) throw error;
    return added.split('\n').filter(Boolean);
  }
}
