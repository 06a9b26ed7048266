import type { ChangedFile } from '@farhand/protocol';
import type { Git } from '../git/git.ts';
import { fieldsOf, type RawName } from '../git/names.ts';
import { COMPARE_LIMIT_BYTES, sizeOf, uncommittedIn, type WorkingTree } from '../git/working-tree.ts';

export type Change = Omit<ChangedFile, 'path' | 'oldPath' | 'patch'> & { name: RawName; from: RawName };

const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

function uncounted(name: RawName, status: Change['status'], omitted: Change['omitted'], from: RawName = name): Change {
  return { name, from, status, omitted, additions: 0, deletions: 0, uncommitted: false };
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
      changes.set(name, uncounted(name, status, null, from));
      continue;
    }
    const [, added, deleted, name] = /^(\S+)\t(\S+)\t(.*)$/s.exec(field) ?? [];
    const change = changes.get(name || (next() && next()));
    if (change && added === '-') change.omitted = 'binary';
    else if (change) Object.assign(change, { additions: Number(added), deletions: Number(deleted) });
  }
  return changes;
}

/** Every file that differs from `base` or from `head`, by name, with untracked ones that were not read last. */
export async function listChanges(git: Git, tree: WorkingTree, base: string, head: string): Promise<Change[]> {
  const changes = parseListing(fieldsOf(await tree.diff(['-z', '--raw', '--numstat', '--find-renames', base])));
  const uncommitted = await uncommittedIn(tree, head);
  for (const name of tree.unread) changes.set(name, uncounted(name, 'added', name.endsWith('/') ? 'checkout' : 'huge'));

  const sources = new Set([...changes.values()].map(({ from }) => from));
  for (const name of uncommitted) {
    if (!changes.has(name) && !sources.has(name)) changes.set(name, uncounted(name, 'modified', 'undone'));
  }
  return [...changes.values()].map((change) => ({
    ...change,
    omitted: change.omitted === 'binary' && sizeOf(git, change.name) > COMPARE_LIMIT_BYTES ? 'huge' : change.omitted,
    uncommitted: uncommitted.has(change.name) || uncommitted.has(change.from),
  }));
}
