import { lstatSync } from 'node:fs';
import { fingerprintOf } from '../git/fingerprint.ts';
import { type Git, GitRefusal } from '../git/git.ts';
import { type IndexCopy, withIndexCopy } from '../git/index-copy.ts';
import { bytesOf, fieldsOf, joinFields, pathOf, quoted, type RawName, rawName, readable } from '../git/names.ts';
import { readStatus, type Status } from '../git/status.ts';
import { underWayAt } from '../git/under-way.ts';
import { ifPresent } from '../os/files.ts';
import { chooseFiles } from './choose-files.ts';
import type { Checkpoint, CheckpointStore, LeftOut } from './store.ts';

/** Git fails on a file that goes as it is being read, and agents make and remove files all the time. */
const ATTEMPTS = 3;
/** Git would put a larger file in a pack of its own, and only single objects can be removed by their age. */
const NO_PACKS = ['-c', 'core.bigFileThreshold=1g'];

async function storeUnfiltered(git: Git, names: RawName[]): Promise<Checkpoint['unfiltered']> {
  if (names.length === 0) return {};
  const input = bytesOf(names.map((name) => `${quoted(`${rawName(git.folder)}/${name}`)}\n`).join(''));
  const args = [...NO_PACKS, 'hash-object', '-w', '--no-filters', '--stdin-paths'];
  const ids = (await git.text(args, { input })).split('\n');
  return Object.fromEntries(names.map((name, at) => [name, ids[at] ?? '']));
}

async function writeTree({ run }: IndexCopy, removed: RawName[], changed: RawName[]): Promise<string> {
  const update = async (flags: string[], names: RawName[]): Promise<unknown> =>
    names.length > 0 && run([...NO_PACKS, 'update-index', ...flags, '-z', '--stdin'], { input: joinFields(names) });
  await update(['--force-remove'], removed);
  await update(['--add', '--remove', '--replace'], changed);
  // A partial clone lacks objects, and would fetch them all.
  return (await run(['write-tree', '--missing-ok'])).toString().trim();
}

/** A conflict that is not in the checkpoint, as outside its folder, would keep git from writing any tree. */
async function dropConflicts({ run }: IndexCopy): Promise<void> {
  const unmerged = fieldsOf(await run(['ls-files', '-z', '--unmerged', '--full-name', '--', ':/']));
  const input = joinFields(unmerged.map((line) => line.replace(/^\d+ (\w+) \d/, '0 $1')));
  await run(['update-index', '-z', '--index-info'], { input });
}

/** Git says nothing of an ignored folder that has taken the place of a tracked file, until that file leaves the index. */
async function readWholeStatus(index: IndexCopy, { git: { folder }, ownFolders }: CheckpointStore): Promise<Status> {
  const status = await readStatus(index, ownFolders);
  const replaced = status.deleted.filter((name) => ifPresent(() => lstatSync(pathOf(folder, name)))?.isDirectory());
  if (replaced.length === 0) return status;
  await index.run(['update-index', '--force-remove', '-z', '--stdin'], { input: joinFields(replaced) });
  return { ...(await readStatus(index, ownFolders)), staged: status.staged, unmerged: status.unmerged };
}

async function describeSubmodule(git: Git, name: RawName): Promise<LeftOut> {
  return { name, why: 'checkout', isNew: false, stamp: await fingerprintOf(git.inside(readable(name))) };
}

function captureOnce(store: CheckpointStore, isRetry: boolean): Promise<Checkpoint> {
  const { git, ownGit } = store;
  return withIndexCopy(git, async (index) => {
    const status = await readWholeStatus(index, store);
    const { files, links, gone, leftOut } = chooseFiles(git.folder, status);
    if (isRetry) await dropConflicts(index);
    const [tree, unfiltered, submodules] = await Promise.all([
      writeTree(index, [...status.deleted, ...gone], [...files, ...links, ...status.movedSubmodules]),
      storeUnfiltered(git, files.sort()),
      Promise.all(status.editedSubmodules.map((name) => describeSubmodule(ownGit, name))),
    ]);
    const held = new Set([...files, ...links]);
    const untracked = status.untracked.filter((name) => held.has(name));
    const { head, staged, unmerged, ignored } = status;
    const state = { head, staged, unmerged, underWay: underWayAt(index.gitDir) };
    return { ...state, tree, unfiltered, untracked, ignored, leftOut: [...leftOut, ...submodules] };
  });
}

/** The folder as it is now. It starts from a copy of git's index, and so reads only the files that differ from that. */
export async function capture(store: CheckpointStore): Promise<Checkpoint> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await captureOnce(store, attempt > 1);
    } catch (error) {
      if (!(error instanceof GitRefusal) || attempt === ATTEMPTS) throw error;
    }
  }
}
