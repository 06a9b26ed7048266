import { unseenBy } from '../checkpoints/list-changes.ts';
import type { Checkpoint, CheckpointStore } from '../checkpoints/store.ts';
import { checkpointAfter, checkpointBefore, type TurnRecord, turnsSince } from '../checkpoints/turn-records.ts';
import { SUBMODULE_MODE } from '../git/index-copy.ts';
import { matcherFor, type RawName } from '../git/names.ts';
import { type Difference, diffTrees } from '../git/tree-diff.ts';
import { filesFromElsewhere, requireNoNewMerge } from './others-work.ts';

/** Which files are to be as a checkpoint has them. */
export interface Goal {
  source: Checkpoint;
  /** The folder as it is. */
  now: Checkpoint;
  /** `from` is the source's side. */
  files: Difference[];
  leftAlone: RawName[];
  changedSince: Set<RawName>;
  /** They hold work of others that cannot be told from the rest, by the warning that says so. */
  mixed: Record<string, RawName[]>;
  /** For one turn, its end. What was changed since is kept where the two changes do not overlap. */
  turnEnd?: Checkpoint;
}

const FROM_ELSEWHERE =
  'Some of these changes came in with a merge, a rebase or another branch. Git goes on counting them as merged, so a commit of this undo would take them out of the base too.';
const OTHER_AGENT =
  'Another agent worked in this folder during that turn, and the marked files changed in its turn too.';

const isSubmodule = ({ from, to }: Difference): boolean => [from, to].some((side) => side?.startsWith(SUBMODULE_MODE));

/** With files that git's filters make equal, and that differ on disk. */
async function differences({ git }: CheckpointStore, from: Checkpoint, to: Checkpoint): Promise<Difference[]> {
  const found = await diffTrees(git, from.tree, to.tree);
  const listed = new Set(found.map(({ name }) => name));
  const hidden = Object.entries(from.unfiltered)
    .filter(([name, id]) => Object.hasOwn(to.unfiltered, name) && to.unfiltered[name] !== id && !listed.has(name))
    .map(([name, id]) => ({ name, from: `100644 ${id}`, to: `100644 ${to.unfiltered[name]}` }));
  return [...found, ...hidden];
}

async function namesChanged(store: CheckpointStore, from: Checkpoint, to: Checkpoint): Promise<RawName[]> {
  return (await differences(store, from, to)).map(({ name }) => name);
}

/** What differs between `source` and `later`, less what `source` cannot speak for. A file that it ignored is never deleted. */
export async function goalBetween(
  store: CheckpointStore,
  source: Checkpoint,
  later: Checkpoint,
  now: Checkpoint,
): Promise<Goal> {
  const all = await differences(store, source, later);
  const submodules = all.filter(isSubmodule).map(({ name }) => name);
  const leftOut = [source, later, now].flatMap((checkpoint) => checkpoint.leftOut.map(({ name }) => name));
  const isLeftAlone = matcherFor([...leftOut, ...submodules.flatMap((name) => [name, `${name}/`])]);
  const wasUnseen = unseenBy(source);
  const stamps = (checkpoint: Checkpoint): Map<RawName, string> =>
    new Map(checkpoint.leftOut.map(({ name, stamp }) => [name, stamp]));
  const [before, after] = [stamps(source), stamps(later)];
  const isListed = matcherFor(all.map(({ name }) => name));
  const changedUnheld = leftOut.filter((name) => before.get(name) !== after.get(name) || isListed(name));
  return {
    source,
    now,
    files: all.filter(({ name, from }) => !isLeftAlone(name) && (from || !wasUnseen(name))),
    leftAlone: [...new Set([...submodules, ...changedUnheld])],
    changedSince: new Set(),
    mixed: {},
  };
}

/** Back to `source`, which is of the time `takenAt`. */
export async function goalSince(
  store: CheckpointStore,
  source: Checkpoint,
  now: Checkpoint,
  takenAt: number,
): Promise<Goal> {
  const mixed = { [FROM_ELSEWHERE]: await filesFromElsewhere(store.git, source, now, takenAt) };
  return { ...(await goalBetween(store, source, now, now)), mixed };
}

async function checkpointsOf(
  store: CheckpointStore,
  { before, after }: TurnRecord,
): Promise<[Checkpoint, Checkpoint] | undefined> {
  const [first, last] = await Promise.all([before, after].map((id) => (id ? store.find(id) : undefined)));
  return first && last && [first, last];
}

export async function goalForTurn(store: CheckpointStore, turn: TurnRecord, now: Checkpoint): Promise<Goal> {
  const [source, turnEnd] = [await checkpointBefore(store, turn), await checkpointAfter(store, turn)];
  requireNoNewMerge(source, now);
  const atOnce = turnsSince(store, turn.startedAt).filter(
    ({ sessionId, startedAt }) => sessionId !== turn.sessionId && startedAt < turn.endedAt,
  );
  const byOthers: RawName[][] = [];
  for (const other of atOnce) {
    // Without its checkpoints, any of the changes may be its own.
    const [before, after] = (await checkpointsOf(store, other)) ?? [source, turnEnd];
    byOthers.push(await namesChanged(store, before, after));
  }
  // A merge that the turn left unfinished may have been committed since.
  const concluded = turnEnd.underWay && now.head !== turnEnd.head ? turnEnd.staged : [];
  const mixed = {
    [FROM_ELSEWHERE]: [...(await filesFromElsewhere(store.git, source, turnEnd, turn.startedAt)), ...concluded],
    [OTHER_AGENT]: byOthers.flat(),
  };
  const changedSince = new Set(await namesChanged(store, turnEnd, now));
  return { ...(await goalBetween(store, source, turnEnd, now)), changedSince, mixed, turnEnd };
}

/** Whatever changed between the turns of the `own` sessions, or in another session's, is someone else's work. */
export async function goalBeforeTurn(
  store: CheckpointStore,
  first: TurnRecord,
  now: Checkpoint,
  own: string[],
): Promise<Goal> {
  const source = await checkpointBefore(store, first);
  requireNoNewMerge(source, now);
  const others: RawName[][] = [];
  let reached = source;
  for (const turn of turnsSince(store, first.startedAt)) {
    const isOwn = own.includes(turn.sessionId);
    const [before, after] = (await checkpointsOf(store, turn)) ?? [];
    if (!before || !after || (isOwn && turn.startedAt < first.startedAt)) continue;
    others.push(await namesChanged(store, isOwn ? reached : before, isOwn ? before : after));
    if (isOwn) reached = after;
  }
  others.push(await namesChanged(store, reached, now));
  return { ...(await goalSince(store, source, now, first.startedAt)), changedSince: new Set(others.flat()) };
}
