import { readFileSync } from 'node:fs';
import { type CommitChanges, Failure, someOf } from '@farhand/protocol';
import { foldFloods } from '../checkpoints/fold-floods.ts';
import { listChanges } from '../checkpoints/list-changes.ts';
import type { CheckpointStore } from '../checkpoints/store.ts';
import type { Git } from '../git/git.ts';
import { fieldsOf, pathOf, type RawName, rawName, readable } from '../git/names.ts';
import { ABSENT, type Snapshot, takeSnapshot, versionIn } from '../git/snapshot.ts';
import { ifPresent } from '../os/files.ts';
import { uncommittedIn } from './uncommitted.ts';
import { type View, viewUncommitted } from './views.ts';

export const NOT_COMMITTED = 'Nothing was committed.';
const CHANGED = 'changed after the changes were shown. Look at them again.';
const CONFLICT_MARKER = /^(<{7}|>{7})( |\r?$)/m;

export function refusal(paths: string[], why: string): Failure {
  return new Failure('conflict', `${NOT_COMMITTED} ${someOf(paths)} ${why}`);
}

/** The request, with each flood that the diff listed as a folder replaced by its files. */
async function withFloodsUnfolded(view: View, request: CommitChanges): Promise<CommitChanges> {
  if (!request.paths.some((path) => path.endsWith('/'))) return request;
  let { paths, shown } = request;
  for (const { name, members, version } of foldFloods(await listChanges(view))) {
    const folder = readable(name);
    if (!members || !paths.includes(folder)) continue;
    if (shown && shown.files.find(({ path }) => path === folder)?.version !== version) throw refusal([folder], CHANGED);
    const files = members.map((member) => ({ path: readable(member.name), version: member.version ?? ABSENT }));
    paths = [...paths.filter((path) => path !== folder), ...files.map(({ path }) => path)];
    shown &&= { ...shown, files: [...shown.files, ...files] };
  }
  return { ...request, paths, shown };
}

/** A path is never a pattern, nor any other folder. */
function requireFiles({ to }: View, paths: string[], uncommitted: Set<RawName>): void {
  const unread = to.leftOut.filter(({ why }) => why === 'folder').map(({ name }) => readable(name));
  const tooMany = paths.filter((path) => unread.includes(path));
  if (tooMany.length > 0) throw refusal(tooMany, 'has too many files. Ignore it, or commit it in a terminal.');
  const listed = new Set([...uncommitted].map(readable));
  const isFolder = (path: string): boolean =>
    !listed.has(path) && [...listed].some((other) => other.startsWith(path.replace(/\/?$/, '/')));
  const folder = paths.find(isFolder);
  if (folder) throw refusal([folder], 'is a folder. Name each file, as the diff does.');
}

/** A path that was shown with no version is where a renamed file was. */
function requireAsShown({ paths, shown }: CommitChanges, names: RawName[], snapshot: Snapshot): void {
  if (!shown) return;
  const wanted = new Map(shown.files.map(({ path, version }) => [path, version]));
  const found = new Map(names.map((name) => [readable(name), versionIn(snapshot, name)]));
  const changed = paths.filter((path) => found.get(path) !== (wanted.get(path) ?? ABSENT));
  if (changed.length > 0) throw refusal(changed, CHANGED);
}

/** A commit marks a conflict as resolved, so its markers must have left the file. */
async function requireResolved(git: Git, chosen: Set<RawName>): Promise<void> {
  const unmerged = fieldsOf(await git.run(['ls-files', '-z', '--unmerged', '--stage']))
    .filter((entry) => entry.startsWith('100'))
    .map((entry) => entry.slice(entry.indexOf('\t') + 1));
  const hasMarkers = (name: RawName): boolean =>
    CONFLICT_MARKER.test(ifPresent(() => readFileSync(pathOf(git.folder, name), 'latin1')) ?? '');
  const names = [...new Set(unmerged)].filter((name) => chosen.has(name) && hasMarkers(name)).map(readable);
  if (names.length > 0) throw refusal(names, 'has a conflict. Resolve it, and remove its markers.');
}

/** To leave out a file that a merge brought would drop that change for good, while the history says that it was merged. */
async function requireWhole(git: Git, what: string, leftOut: RawName[]): Promise<void> {
  const prefix = rawName(await git.text(['rev-parse', '--show-prefix']));
  const flags = ['--cached', '-z', '--name-only', '--no-renames', '--ignore-submodules=none'];
  const staged = fieldsOf(await git.run(['-c', 'core.fsmonitor=false', 'diff-index', ...flags, 'HEAD', '--']));
  const outside = staged.filter((name) => !name.startsWith(prefix));
  if (outside.length > 0)
    throw new Failure('conflict', `${NOT_COMMITTED} The ${what} reaches outside this repo. Finish it in a terminal.`);
  const isStaged = new Set(staged);
  const missing = leftOut.filter((name) => isStaged.has(prefix + name)).map(readable);
  if (missing.length > 0) throw refusal(missing, `is a part of the ${what} that is under way. Choose that as well.`);
}

/** Reads the files that a request names into the repository, and checks that they are what it means. */
export async function chooseCommit(
  store: CheckpointStore,
  asked: CommitChanges,
  concluded: string | null,
): Promise<{ names: RawName[]; snapshot: Snapshot }> {
  const git = store.ownGit;
  const view = await viewUncommitted(store);
  const { names: uncommitted } = await uncommittedIn(store, view.from.tree, view.to);
  const request = await withFloodsUnfolded(view, asked);
  requireFiles(view, request.paths, uncommitted);
  const paths = new Set(request.paths);
  const names = [...uncommitted].filter((name) => paths.has(readable(name)));
  const only = new Set(names);
  const snapshot = await takeSnapshot(git, { only, store: true });
  requireAsShown(request, names, snapshot);
  await requireResolved(git, only);
  const others = [...uncommitted].filter((name) => !only.has(name));
  if (concluded) await requireWhole(git, concluded, others);
  return { names, snapshot };
}
