import { createHash } from 'node:crypto';
import { findFloods } from '../git/floods.ts';
import type { RawName } from '../git/names.ts';
import { FLOOD_FILES } from './choose-files.ts';
import { type Change, totalsOf, uncounted } from './list-changes.ts';

function asFolder(name: RawName, members: Change[]): Change {
  const { files: fileCount, ...counts } = totalsOf(members);
  const statuses = new Set(members.map(({ status }) => status));
  const hash = createHash('sha256');
  for (const member of members) hash.update(`${member.name}\0${member.version}\0`);
  const status = (statuses.size === 1 && members[0]?.status) || 'modified';
  return { ...uncounted(name, status, 'folder'), ...counts, fileCount, members, version: hash.digest('hex') };
}

/** Lists each flood of new or deleted files as its folder, after the rest, so that it hides nothing. */
export function foldFloods(changes: Change[]): Change[] {
  const byName = new Map(changes.map((change) => [change.name, change]));
  const foldable = changes.filter(({ status, version }) => version && (status === 'added' || status === 'deleted'));
  const floods = findFloods(
    foldable.map(({ name }) => name),
    FLOOD_FILES,
  );
  const folders = [...floods].map(([folder, names]) =>
    asFolder(
      folder,
      names.flatMap((name) => byName.get(name) ?? []),
    ),
  );
  const folded = new Set([...floods.values()].flat());
  return [...changes.filter(({ name }) => !folded.has(name)), ...folders];
}
