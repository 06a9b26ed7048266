import type { ChangedFile, ChangeTotals } from '@farhand/protocol';
import type { GitOptions } from '../git/git.ts';
import { fieldsOf, foldersAbove, matcherFor, type RawName } from '../git/names.ts';
import { ABSENT } from '../git/snapshot.ts';
import { sidesOf } from '../git/tree-diff.ts';
import type { Checkpoint, CheckpointStore, LeftOut } from './store.ts';

/** Git takes a larger file for binary, and so does not compare its lines. */
export const COMPARE_LIMIT_BYTES = 8 * 2 ** 20;

const SETTINGS = [
  'core.quotePath=false',
  'core.fsmonitor=false',
  `core.bigFileThreshold=${COMPARE_LIMIT_BYTES}`,
  'diff.suppressBlankEmpty=false',
].flatMap((setting) => ['-c', setting]);
/** None of the person's own programs or formats. */
const PLAIN = ['--no-ext-diff', '--no-textconv', '--no-color', '--submodule=short', '--ignore-submodules=none'];
const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** Two states of one folder. */
export interface Comparison {
  store: CheckpointStore;
  from: Checkpoint;
  to: Checkpoint;
}

export type Change = Pick<ChangedFile, 'status' | 'omitted' | 'additions' | 'deletions' | 'fileCount' | 'version'> & {
  name: RawName;
  /** Where it was. */
  from: RawName;
  /** What a folder stands for. */
  members?: Change[];
};

export function gitDiff({ store, from, to }: Comparison, args: string[], options?: GitOptions): Promise<Buffer> {
  const flags = [...PLAIN, '--relative', '--find-renames', ...args];
  return store.git.run([...SETTINGS, 'diff', ...flags, from.tree, to.tree, '--'], options);
}

export function uncounted(name: RawName, status: Change['status'], omitted: Change['omitted']): Change {
  return { name, from: name, status, omitted, additions: 0, deletions: 0 };
}

/** Git lists every file's status, then every file's counts. A rename's two names are fields of their own in both. */
function parseListing(fields: string[]): Map<RawName, Change> {
  const changes = new Map<RawName, Change>();
  let at = 0;
  const next = (): string => fields[at++] ?? '';
  while (at < fields.length) {
    const field = next();
    if (field.startsWith(':')) {
      const status = STATUSES[field.charAt(field.lastIndexOf(' ') + 1)] ?? 'modified';
      const from = next();
      const name = status === 'renamed' ? next() : from;
      changes.set(name, { ...uncounted(name, status, null), from, version: sidesOf(field).to ?? ABSENT });
      continue;
    }
    const [, added, deleted, name] = /^(\S+)\t(\S+)\t(.*)$/s.exec(field) ?? [];
    const change = changes.get(name || (next() && next()));
    if (change && added === '-') change.omitted = 'binary';
    else if (change) Object.assign(change, { additions: Number(added), deletions: Number(deleted) });
  }
  return changes;
}

/** Whether a name may have been there although the checkpoint's tree lacks it, or has it otherwise. */
export function unseenBy({ ignored, leftOut }: Checkpoint): (name: RawName) => boolean {
  return matcherFor([...ignored, ...leftOut.map(({ name }) => name)]);
}

/** What a checkpoint left out is listed by its name alone, if it is not as it was. */
function leftOutChanges({ from, to }: Comparison): Change[] {
  const wasUnseen = unseenBy(from);
  const stamps = new Map(from.leftOut.map(({ name, stamp }) => [name, stamp]));
  const isUnseen = unseenBy(to);
  const asChange = ({ name, why, fileCount }: LeftOut, status: Change['status']): Change => ({
    ...uncounted(name, status, why),
    fileCount,
  });
  return [
    ...to.leftOut
      .filter(({ name, stamp }) => (stamps.has(name) ? stamps.get(name) !== stamp : !wasUnseen(name)))
      .map((item) => asChange(item, item.isNew && !stamps.has(item.name) ? 'added' : 'modified')),
    ...from.leftOut
      .filter(({ name }) => !isUnseen(name))
      .map((item) => asChange(item, item.isNew ? 'deleted' : 'modified')),
  ];
}

/** Every file that differs, by name. An untracked one that only began or ceased to be ignored has not changed. */
export async function listChanges(comparison: Comparison): Promise<Change[]> {
  const changes = parseListing(fieldsOf(await gitDiff(comparison, ['-z', '--raw', '--no-abbrev', '--numstat'])));
  const [wasUnseen, isUnseen] = [unseenBy(comparison.from), unseenBy(comparison.to)];
  const wasUntracked = new Set(comparison.from.untracked);
  const inTrees = new Set([...changes.keys()].flatMap((name) => [name, ...foldersAbove(name)]));
  // What is no longer left out may have come into the tree, and not have gone.
  const extra = leftOutChanges(comparison).map(
    (change): Change =>
      change.status === 'deleted' && inTrees.has(change.name.replace(/\/$/, ''))
        ? { ...change, status: 'modified' }
        : change,
  );
  for (const { name, status } of changes.values()) {
    if (status === 'added' ? wasUnseen(name) : status === 'deleted' && wasUntracked.has(name) && isUnseen(name))
      changes.delete(name);
  }
  for (const change of extra) {
    if (change.omitted !== 'checkout' || !changes.has(change.name)) changes.set(change.name, change);
  }
  return [...changes.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function totalsOf(changes: Change[]): ChangeTotals {
  const sum = (count: (change: Change) => number): number => changes.reduce((total, each) => total + count(each), 0);
  return {
    files: sum(({ fileCount = 1 }) => fileCount),
    additions: sum(({ additions }) => additions),
    deletions: sum(({ deletions }) => deletions),
  };
}
