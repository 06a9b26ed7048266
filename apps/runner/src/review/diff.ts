import { lstatSync } from 'node:fs';
import {
  type ChangedFile,
  type Diff,
  type DiffQuery,
  FOLD_PATCH_BYTES,
  MAX_DIFF_BYTES,
  MAX_DIFF_FILES,
  type Params,
  type REVIEW_METHODS,
} from '@farhand/protocol';
import { capture } from '../checkpoints/capture.ts';
import { foldFloods } from '../checkpoints/fold-floods.ts';
import { type Change, COMPARE_LIMIT_BYTES, listChanges, totalsOf, uncounted } from '../checkpoints/list-changes.ts';
import { explainRefusal } from '../git/git.ts';
import { patchHeader, pathOf, type RawName, readable } from '../git/names.ts';
import { positionOf } from '../git/position.ts';
import { takeSnapshot, versionIn } from '../git/snapshot.ts';
import { diffTrees } from '../git/tree-diff.ts';
import { ifPresent } from '../os/files.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import { baseOf } from './base.ts';
import { readPatches } from './patches.ts';
import { findPictures, withoutLfsIds } from './picture-sides.ts';
import { keyMasker } from './private-keys.ts';
import { unpushed } from './push.ts';
import { findStore, sessionsIn } from './session-folder.ts';
import { countUncommitted, type Uncommitted, uncommittedIn } from './uncommitted.ts';
import { findView, type View } from './views.ts';

const CONTEXT_LINES = 3;

const headerOf = ({ from, name }: Change): string => patchHeader(from, name);

function withinLimits(changes: Change[]): Change[] {
  let room = MAX_DIFF_BYTES;
  return changes.slice(0, MAX_DIFF_FILES).filter(({ members: _, ...change }) => {
    room -= Buffer.byteLength(JSON.stringify(change));
    return room >= 0;
  });
}

/** A `path` is one file, or with a slash at its end the files of a folder. */
function chosenBy(path: string | undefined, changes: Change[]): Change[] {
  if (path === undefined) return foldFloods(changes);
  return changes.filter(({ name }) => (path.endsWith('/') ? readable(name).startsWith(path) : readable(name) === path));
}

/** Files that were committed since the start and are now as they were then, so that a commit would change them back. */
async function undoneIn(view: View, head: string, changes: Change[], uncommitted: Set<RawName>): Promise<Change[]> {
  if (!view.base || view.base === head || view.to.underWay) return [];
  const listed = new Set(changes.flatMap(({ name, from }) => [name, from]));
  // Work that was there before the session, and is still uncommitted, differs in neither.
  return (await diffTrees(view.store.git, view.base, head))
    .filter(({ name }) => uncommitted.has(name) && !listed.has(name))
    .map(({ name }) => uncounted(name, 'modified', 'undone'));
}

async function describe(
  view: View,
  listed: Change[],
  query: DiffQuery,
  { names: uncommitted, conflicts, behind }: Uncommitted,
): Promise<ChangedFile[]> {
  const { path, scope, context = CONTEXT_LINES } = query;
  const alone = path !== undefined && !path.endsWith('/');
  const wanted = new Set(listed.filter(({ omitted }) => !omitted).map(headerOf));
  const limit = { each: alone ? MAX_DIFF_BYTES : FOLD_PATCH_BYTES, total: MAX_DIFF_BYTES, context };
  const withPatch = listed
    .filter(({ omitted }) => !omitted)
    .flatMap(({ name, from }) => (from === name ? [name] : [name, from]));
  const patches = await readPatches(view, wanted, limit, await keyMasker(view, withPatch));
  const pictures = await findPictures(view, listed);
  const unread = new Set(
    listed.filter(({ omitted }) => omitted === 'huge' || omitted === 'staged').map(({ name }) => name),
  );
  const snapshot =
    scope === 'uncommitted' && unread.size > 0 && (await takeSnapshot(view.store.ownGit, { only: unread }));
  const isLarge = (name: RawName): boolean =>
    (ifPresent(() => lstatSync(pathOf(view.store.git.folder, name)).size) ?? 0) > COMPARE_LIMIT_BYTES;

  return listed.map((change): ChangedFile => {
    const { name, from, omitted, members = [change], version, ...facts } = change;
    const { patch = '', ...found } = patches.get(headerOf(change)) ?? {};
    const unlisted = patch ? null : alone ? 'huge' : 'folded';
    const picture = pictures.get(name);
    return {
      path: readable(name),
      oldPath: from === name ? null : readable(from),
      ...facts,
      ...found,
      patch,
      uncommitted: members.some((member) => uncommitted.has(member.name) || uncommitted.has(member.from)),
      conflict: (!query.turn && members.some((member) => conflicts.has(member.name))) || undefined,
      submoduleBehind: (!query.turn && behind.has(name)) || undefined,
      version: scope !== 'uncommitted' ? undefined : snapshot && unread.has(name) ? versionIn(snapshot, name) : version,
      omitted: omitted === 'binary' && isLarge(name) ? 'huge' : (omitted ?? unlisted),
      picture: picture && withoutLfsIds(picture),
    };
  });
}

async function readView(
  registry: SessionRegistry,
  params: Params<typeof REVIEW_METHODS, 'review.diff'>,
): Promise<Diff> {
  const { sessionId, turn, scope, path } = params;
  const { git, store } = await findStore(registry, params);
  // Before the files, so that a commit which is made meanwhile shows as a HEAD that has moved.
  const [{ head, branch }, nothing] = await Promise.all([positionOf(git), git.empty('tree')]);
  const view = await findView(registry, store, params);
  const now = turn ? await capture(store) : view.to;
  const [changes, uncommitted, base, sessions] = await Promise.all([
    listChanges(view),
    uncommittedIn(store, head ?? nothing, now),
    baseOf(registry.machine.home, git),
    sessionsIn(registry, git),
  ]);
  const unchanged =
    scope === 'uncommitted'
      ? uncommitted.onlyStaged
      : await undoneIn(view, head ?? nothing, changes, uncommitted.names);
  const all = chosenBy(path, [...changes, ...unchanged]);
  const listed = withinLimits(all);
  return {
    files: await describe(view, listed, params, uncommitted),
    unlisted: all.length - listed.length,
    totals: totalsOf(changes),
    uncommitted: await countUncommitted(store, head ?? nothing, now, uncommitted),
    base: view.base,
    baseBranch: base?.name ?? null,
    underWay: now.underWay,
    startUnknown: view.startUnknown ?? false,
    noStartCheckpoint: view.noStartCheckpoint,
    head,
    branch,
    push: (branch && head && (await unpushed(registry.machine.home, git, branch, head))) || null,
    otherSessions: sessions.filter(({ record }) => record.id !== sessionId).length,
  };
}

/** All the changes in the session's folder, those of one turn, or the uncommitted ones. */
export function readDiff(
  registry: SessionRegistry,
  params: Params<typeof REVIEW_METHODS, 'review.diff'>,
): Promise<Diff> {
  return readView(registry, params).catch(explainRefusal('The changes could not be read.'));
}
