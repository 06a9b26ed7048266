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
import { explainRefusal, type Git } from '../git/git.ts';
import { patchHeader, readable } from '../git/names.ts';
import { positionOf } from '../git/position.ts';
import { type Snapshot, takeSnapshot, versionIn } from '../git/snapshot.ts';
import { uncommittedIn, type WorkingTree, withWorkingTree } from '../git/working-tree.ts';
import { containsPath } from '../os/paths.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import { findCheckout } from './checkout.ts';
import { type Change, listChanges } from './list-changes.ts';
import { readPatches } from './patches.ts';
import { unpushed } from './push.ts';

const headerOf = ({ from, name }: Change): string => patchHeader(from, name);

function withinLimits(changes: Change[]): Change[] {
  let room = MAX_DIFF_BYTES;
  return changes.slice(0, MAX_DIFF_FILES).filter((change) => {
    room -= Buffer.byteLength(JSON.stringify(change));
    return room >= 0;
  });
}

/** A rename is two names and one file in the list. */
async function snapshotListed(git: Git, tree: WorkingTree, head: string): Promise<Snapshot> {
  const names = [...(await uncommittedIn(tree, head))];
  return takeSnapshot(git, { only: new Set(names.slice(0, 2 * MAX_DIFF_FILES)) });
}

/** With a `path`, that file alone, unfolded. */
function readFiles(
  git: Git,
  base: string,
  head: string,
  { path, scope }: DiffQuery,
): Promise<Pick<Diff, 'files' | 'unlisted'>> {
  const alone = path !== undefined;
  return withWorkingTree(git, async (tree) => {
    // Before the patches, so that a file which changes meanwhile has an old version, and its commit is refused.
    const snapshot = scope === 'uncommitted' ? await snapshotListed(git, tree, head) : undefined;
    const all = (await listChanges(git, tree, base, head)).filter(({ name }) => !alone || readable(name) === path);
    const listed = withinLimits(all);
    const wanted = new Set(listed.filter(({ omitted }) => !omitted).map(headerOf));
    const limit = { each: alone ? MAX_DIFF_BYTES : FOLD_PATCH_BYTES, total: MAX_DIFF_BYTES };
    const patches = await readPatches(tree, base, wanted, limit);
    const files = listed.map((change): ChangedFile => {
      const { name, from, omitted, ...facts } = change;
      const { patch = '', addsSecret } = patches.get(headerOf(change)) ?? {};
      return {
        path: readable(name),
        oldPath: from === name ? null : readable(from),
        ...facts,
        patch,
        addsSecret,
        version: snapshot && versionIn(snapshot, name),
        omitted: omitted ?? (patch ? null : alone ? 'huge' : 'folded'),
      };
    });
    return { files, unlisted: all.length - listed.length };
  });
}

/** The session's folder as it is now, against the commit that the session started from or the last one. */
export async function readDiff(
  registry: SessionRegistry,
  params: Params<typeof REVIEW_METHODS, 'review.diff'>,
): Promise<Diff> {
  const { git } = await findCheckout(registry, params);
  const record = registry.find(params.sessionId)?.place();
  const [start, nothing, { head, branch }] = await Promise.all([
    record?.base ? git.commitOf(record.base) : undefined,
    git.empty('tree'),
    positionOf(git),
  ]);
  // A record with no base is of a session that started before the first commit.
  const sinceHead = params.scope === 'uncommitted';
  const startUnknown = !sinceHead && (!record || (record.base !== undefined && !start));
  const base = sinceHead || startUnknown ? head : start;
  const others = registry
    .running()
    .filter((other) => other.record.id !== params.sessionId && containsPath(git.folder, other.place().cwd));
  return {
    ...(await readFiles(git, base ?? nothing, head ?? nothing, params).catch(
      explainRefusal('The changes could not be read.'),
    )),
    base: base ?? null,
    startUnknown,
    head,
    branch,
    push: (branch && head && (await unpushed(registry.machine.home, git, branch, head))) || null,
    otherSessions: others.length,
  };
}
