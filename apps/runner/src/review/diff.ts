import {
  type ChangedFile,
  type Diff,
  FOLD_PATCH_BYTES,
  MAX_DIFF_BYTES,
  MAX_DIFF_FILES,
  type Params,
  type REVIEW_METHODS,
} from '@farhand/protocol';
import type { Fleet } from '../sessions/fleet.ts';
import { findCheckout, holds } from './checkout.ts';
import { explaining, type Git } from './git.ts';
import { type Change, listChanges } from './list-changes.ts';
import { patchHeader, readable } from './names.ts';
import { readPatches } from './patches.ts';
import { currentBranch, unpushed } from './push.ts';
import { withWorkingTree } from './working-tree.ts';

const headerOf = ({ from, name }: Change): string => patchHeader(from, name);

function withinLimits(changes: Change[]): Change[] {
  let room = MAX_DIFF_BYTES;
  return changes.slice(0, MAX_DIFF_FILES).filter((change) => {
    room -= Buffer.byteLength(JSON.stringify(change));
    return room >= 0;
  });
}

/** With a `path`, that file alone, unfolded. */
function readFiles(git: Git, base: string, head: string, path?: string): Promise<Pick<Diff, 'files' | 'unlisted'>> {
  const alone = path !== undefined;
  return withWorkingTree(git, async (tree) => {
    const all = (await listChanges(git, tree, base, head)).filter(({ name }) => !alone || readable(name) === path);
    const listed = withinLimits(all);
    const wanted = new Set(listed.filter(({ omitted }) => !omitted).map(headerOf));
    const limit = { each: alone ? MAX_DIFF_BYTES : FOLD_PATCH_BYTES, total: MAX_DIFF_BYTES };
    const patches = await readPatches(tree, base, wanted, limit);
    const files = listed.map((change): ChangedFile => {
      const { name, from, omitted, ...facts } = change;
      const patch = patches.get(headerOf(change)) ?? '';
      return {
        path: readable(name),
        oldPath: from === name ? null : readable(from),
        ...facts,
        patch,
        omitted: omitted ?? (patch ? null : alone ? 'huge' : 'folded'),
      };
    });
    return { files, unlisted: all.length - listed.length };
  });
}

/** The session's folder as it is now, against the commit that the session started from. */
export async function readDiff(fleet: Fleet, params: Params<typeof REVIEW_METHODS, 'review.diff'>): Promise<Diff> {
  const { git } = await findCheckout(fleet, params);
  const record = fleet.find(params.sessionId)?.record;
  const [start, head, nothing, branch] = await Promise.all([
    record?.base ? git.commitOf(record.base) : undefined,
    git.commitOf('HEAD'),
    git.empty('tree'),
    currentBranch(git),
  ]);
  // A record with no base is of a session that started before the first commit.
  const startUnknown = !record || (record.base !== undefined && !start);
  const base = startUnknown ? head : start;
  const others = fleet.running().filter(({ record: { id, cwd } }) => id !== params.sessionId && holds(git.folder, cwd));
  return {
    ...(await readFiles(git, base ?? nothing, head ?? nothing, params.path).catch(
      explaining('The changes could not be read.'),
    )),
    base: base ?? null,
    startUnknown,
    branch: branch ?? null,
    push: (branch && head && (await unpushed(git, branch))) || null,
    otherSessions: others.length,
  };
}
