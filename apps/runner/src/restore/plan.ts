import { lstatSync, readFileSync } from 'node:fs';
import { Failure, MAX_DIFF_FILES, type RestorePlan, someOf } from '@farhand/protocol';
import type { CheckpointStore } from '../checkpoints/store.ts';
import { type Git, GitRefusal } from '../git/git.ts';
import { type Entry, LINK_MODE } from '../git/index-copy.ts';
import { pathOf, type RawName, readable } from '../git/names.ts';
import { type Difference, diffTrees } from '../git/tree-diff.ts';
import { ifPresent } from '../os/files.ts';
import { blockerOf, type FileState, hashOf, isSame, namesUnder, oneByOne, readState } from './disk.ts';
import type { Goal } from './goal.ts';
import { sizesInIndex, withOwnEndings } from './line-endings.ts';
import { readFromCheckpoint } from './read-checkpoint.ts';
import type { Plan, RestoreFolder, RestoreRecord, Step } from './records.ts';

const EXECUTABLE_MODE = '100755';

/** A file keeps its own permissions, of which git knows only whether it can be run. */
function modeFor(wanted: Entry, replaced: Entry | undefined, onDisk: FileState): number | 'link' {
  if (wanted.startsWith(LINK_MODE)) return 'link';
  const canRun = wanted.startsWith(EXECUTABLE_MODE);
  if (!onDisk || onDisk.mode === 'link') return (canRun ? 0o777 : 0o666) & ~process.umask();
  if (canRun === replaced?.startsWith(EXECUTABLE_MODE)) return onDisk.mode;
  return canRun ? onDisk.mode | ((onDisk.mode & 0o444) >> 2) : onDisk.mode & ~0o111;
}

/** Applies the change from `base` to `wanted` to `current`. Undefined if it overlaps what else was changed there. */
function mergeFile(git: Git, current: string, base: string, wanted: string): Promise<Buffer | undefined> {
  return git.run(['merge-file', '--stdout', '--quiet', current, base, wanted]).catch((error: unknown) => {
    if (error instanceof GitRefusal) return undefined;
    throw error;
  });
}

/** A file cannot take the place of a folder that holds others, nor go below a file that stays. */
function requireRoom(folder: string, steps: Step[]): void {
  const removed = new Set(steps.filter(({ to }) => !to).map(({ name }) => name));
  const inTheWay = steps.flatMap(({ name, to }) => {
    if (!to) return [];
    const blocker = blockerOf(folder, name);
    if (blocker !== undefined) return [blocker];
    return ifPresent(() => lstatSync(pathOf(folder, name)))?.isDirectory() ? namesUnder(folder, name).files : [];
  });
  const staying = [...new Set(inTheWay)].filter((name) => !removed.has(name)).map(readable);
  if (staying.length > 0)
    throw new Failure(
      'conflict',
      `Nothing was changed. ${someOf(staying)} is in the way of a file to put back. Move it first.`,
    );
}

function finish(folder: string, all: Step[], leftAlone: RawName[]): Plan {
  // Where letter case does not count, a file that is to be renamed looks as if it were in place already.
  const removed = new Set(all.filter(({ from, to }) => from && !to).map(({ name }) => name.toLowerCase()));
  const steps = all.filter(({ name, from, to }) => !isSame(from, to) || (to && removed.has(name.toLowerCase())));
  requireRoom(folder, steps);
  return { steps, leftAlone, warnings: [] };
}

/** Compares the goal with the disk, and puts what is to be written among the restore's contents. */
export async function planGoal(
  store: CheckpointStore,
  goal: Goal,
  { contents, scratch }: RestoreFolder,
): Promise<Plan> {
  const { source, now, files, turnEnd, changedSince } = goal;
  const { folder } = store.git;
  const ownRules = (await diffTrees(store.git, source.tree, now.tree)).some(({ name }) =>
    name.endsWith('.gitattributes'),
  );
  const sizeOf = await sizesInIndex(store.git);
  async function stage(
    checkpoint: Goal['source'],
    side: 'from' | 'to',
    chosen: Difference[],
  ): Promise<Map<RawName, string>> {
    const hashes = new Map<RawName, string>();
    const entries = new Map(chosen.map((file) => [file.name, file[side]]));
    const names = [...entries.keys()];
    await readFromCheckpoint(store, checkpoint, { names, scratch, ownRules }, (name, bytes) => {
      const isAsOnDisk = Object.hasOwn(checkpoint.unfiltered, name);
      hashes.set(name, contents.put(isAsOnDisk ? bytes : withOwnEndings(bytes, sizeOf(name, entries.get(name)))));
    });
    return hashes;
  }
  const isFile = (entry: Entry | undefined): boolean => entry?.startsWith('100') === true;
  const toMerge = files.filter(({ name, from, to }) => changedSince.has(name) && isFile(from) && isFile(to));
  const wanted = await stage(
    source,
    'from',
    files.filter(({ from }) => from),
  );
  const bases = turnEnd && (await stage(turnEnd, 'to', toMerge));
  const mixed = new Set(Object.values(goal.mixed).flat());

  const steps: Step[] = [];
  for await (const { name, from: entry, to: replaced } of oneByOne(files)) {
    const { state, bytes } = readState(folder, name);
    const [hash, base] = [wanted.get(name), bases?.get(name)];
    const canMerge = hash && base && state && state.mode !== 'link';
    const paths =
      canMerge && ([contents.put(bytes), base, hash].map((each) => contents.pathOf(each)) as [string, string, string]);
    const merged = paths && (await mergeFile(store.git, ...paths));
    const to =
      entry && hash ? { hash: merged ? contents.put(merged) : hash, mode: modeFor(entry, replaced, state) } : null;
    steps.push({ name, from: state, to, changedSince: mixed.has(name) || (!merged && changedSince.has(name)) });
  }
  const plan = finish(folder, steps, goal.leftAlone);
  return { ...plan, warnings: warningsOf(goal, plan) };
}

function warningsOf({ source, now, mixed }: Goal, { steps }: Plan): string[] {
  const names = new Set(steps.map(({ name }) => name));
  const wasStaged = new Set(source.staged);
  const staged = now.staged.filter((name) => names.has(name) && !wasStaged.has(name)).map(readable);
  const stays = `What is staged of ${someOf(staged)} stays staged, so a \`git commit\` in a terminal would still commit it.`;
  return [
    ...Object.entries(mixed).flatMap(([warning, files]) => (files.some((name) => names.has(name)) ? warning : [])),
    ...(staged.length > 0 ? [stays] : []),
  ];
}

/** Puts back exactly what an earlier restore replaced. */
export async function planReversal(
  earlier: RestoreFolder,
  record: RestoreRecord,
  { contents }: RestoreFolder,
): Promise<Plan> {
  const steps: Step[] = [];
  for await (const { name, from, to } of oneByOne(record.steps)) {
    const { state } = readState(record.folder, name);
    if (from) contents.put(readFileSync(earlier.contents.pathOf(from.hash)));
    steps.push({ name, from: state, to: from, changedSince: !isSame(state, to) });
  }
  return finish(record.folder, steps, []);
}

export function presentPlan({ steps, leftAlone, warnings }: Plan): RestorePlan {
  const files = steps
    .map(({ name, from, to, changedSince }) => {
      const action = !from ? ('create' as const) : to ? ('change' as const) : ('delete' as const);
      return { path: readable(name), action, changedSince };
    })
    .sort((a, b) => Number(b.changedSince) - Number(a.changedSince));
  return {
    files: files.slice(0, MAX_DIFF_FILES),
    unlisted: Math.max(0, files.length - MAX_DIFF_FILES),
    leftAlone: leftAlone.slice(0, MAX_DIFF_FILES).map(readable),
    warnings,
    version: hashOf(Buffer.from(JSON.stringify(steps))),
  };
}
