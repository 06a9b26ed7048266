import { type CommitChanges, type Committed, Failure } from '@farhand/protocol';
import { commitIndex } from '../git/commit-index.ts';
import { explainRefusal, type Git, WRITE_LIMIT_MS } from '../git/git.ts';
import { withIndexCopy } from '../git/index-copy.ts';
import { fieldsOf, type RawName, readable } from '../git/names.ts';
import { positionOf, requireUnmoved } from '../git/position.ts';
import { ABSENT, type Snapshot, takeSnapshot, versionIn } from '../git/snapshot.ts';
import { uncommittedIn, withWorkingTree } from '../git/working-tree.ts';

const NOT_DONE = 'Nothing was committed.';
const MAX_NAMED = 5;
const MAX_REPORTED = 100;

function refusal(paths: string[], why: string): Failure {
  const more = paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : '';
  return new Failure('conflict', `${NOT_DONE} ${paths.slice(0, MAX_NAMED).join(', ')}${more} ${why}`);
}

/** Git writes a request's id to the reflog along with its commit, so a repeat finds it even after a crash. */
async function madeBy(git: Git, id: string): Promise<string | undefined> {
  const search = ['--walk-reflogs', `--grep-reflog=${id}`, '--max-count=1', '--no-show-signature', '--format=%H'];
  return (await git.find('log', ...search, 'HEAD', '--')) || undefined;
}

/** The uncommitted files that `paths` name. A path is never a pattern or a folder. */
async function chosenFiles(git: Git, parent: string, paths: string[]): Promise<RawName[]> {
  const uncommitted = [...(await withWorkingTree(git, (tree) => uncommittedIn(tree, parent)))];
  const listed = uncommitted.map(readable);
  const isFolder = (path: string): boolean =>
    !listed.includes(path) && listed.some((other) => other.startsWith(path.replace(/\/?$/, '/')));
  const folder = paths.find(isFolder);
  if (folder) throw refusal([folder], 'is a folder. Name each file, as the diff does.');
  const chosen = new Set(paths);
  return uncommitted.filter((name) => chosen.has(readable(name)));
}

/** A path that was shown with no version is where a renamed file was. */
function requireAsShown({ paths, shown }: CommitChanges, names: RawName[], snapshot: Snapshot): void {
  if (!shown) return;
  const wanted = new Map(shown.files.map(({ path, version }) => [path, version]));
  const found = new Map(names.map((name) => [readable(name), versionIn(snapshot, name)]));
  const changed = paths.filter((path) => found.get(path) !== (wanted.get(path) ?? ABSENT));
  if (changed.length > 0) throw refusal(changed, 'changed after the changes were shown. Look at them again.');
}

/** A commit would mark a conflict as resolved, with its markers still in the file. */
async function requireResolved(git: Git, chosen: Set<RawName>): Promise<void> {
  const unmerged = new Set(
    fieldsOf(await git.run(['ls-files', '-z', '--unmerged'])).map((entry) => entry.slice(entry.indexOf('\t') + 1)),
  );
  const names = [...unmerged].filter((name) => chosen.has(name)).map(readable);
  if (names.length > 0) throw refusal(names, 'has a conflict. Resolve it, and mark that with `git add`.');
}

const differing = async (git: Git, from: string, to: string): Promise<RawName[]> =>
  fieldsOf(
    await git.run([
      'diff-tree',
      '-r',
      '-z',
      '--name-only',
      '--no-renames',
      '--ignore-submodules=none',
      '--relative',
      from,
      to,
      '--',
    ]),
  );

async function commitSnapshot(git: Git, request: CommitChanges): Promise<Committed> {
  const { id, message, paths, shown } = request;
  const position = await positionOf(git);
  if (shown) requireUnmoved(shown, position, NOT_DONE);
  const parent = position.head ?? (await git.empty('tree'));
  const names = await chosenFiles(git, parent, paths);
  const only = new Set(names);
  const snapshot = await takeSnapshot(git, { only, store: true });
  requireAsShown(request, names, snapshot);
  await requireResolved(git, only);
  if (names.length === 0)
    throw new Failure('conflict', 'None of those files differs from the last commit. Look at the changes again.');

  return withIndexCopy(git, async (index) => {
    const removed = `0 ${await git.empty('blob')}`;
    await index.run(['read-tree', '--reset', '-i', parent]);
    await index.put(names.map((name) => [name, snapshot.entries.get(name) ?? removed]));
    const tree = (await index.run(['write-tree'])).toString().trim();
    // A file and a folder cannot share a name, so adding one removes the other.
    const displaced = (await differing(git, parent, tree)).filter((name) => !only.has(name));
    if (displaced.length > 0) throw refusal(displaced.map(readable), 'would be deleted too. Choose that as well.');

    const addedByHooks = await commitIndex(git, index.file, position, {
      input: message,
      env: { GIT_REFLOG_ACTION: `commit (farhand ${id})` },
      limitMs: WRITE_LIMIT_MS,
    });
    if (addedByHooks.length > 0)
      throw refusal(addedByHooks, 'would be added by a git hook. Choose that as well, or commit in the terminal.');
    const commit = (await madeBy(git, id)) ?? (await git.text(['rev-parse', 'HEAD']));
    const changedByHooks = (await differing(git, tree, commit)).slice(0, MAX_REPORTED).map(readable);
    return { commit, ...(changedByHooks.length > 0 && { changedByHooks }) };
  });
}

/**
 * Commits these files as the diff lists them, with the person's own hooks and identity. Each is read once, so what is
 * checked against `shown` is what is committed. What else is staged stays staged.
 */
export async function commitFiles(git: Git, request: CommitChanges): Promise<Committed> {
  const earlier = await madeBy(git, request.id);
  return earlier ? { commit: earlier } : commitSnapshot(git, request).catch(explainRefusal(NOT_DONE));
}
