import { foldersAbove, type RawName } from './names.ts';

/**
 * Finds the folders that hold more than `limit` of these names, such as a `node_modules` that nobody ignored. Each is
 * given with a slash at its end, and with its names. A few files beside a flood are not taken for a part of it.
 */
export function findFloods(names: RawName[], limit: number): Map<RawName, RawName[]> {
  const floods = new Map<RawName, RawName[]>();

  function byFolder(members: RawName[], depth: number): [RawName, RawName[]][] {
    const folders = new Map<RawName, RawName[]>();
    for (const name of members) {
      const folder = foldersAbove(name)[depth];
      if (folder === undefined) continue;
      if (!folders.get(folder)?.push(name)) folders.set(folder, [name]);
    }
    return [...folders].filter(([, inside]) => inside.length > limit);
  }

  /** `outermost` is the highest folder that holds just these names. */
  function narrow(outermost: RawName, members: RawName[], depth: number): void {
    const large = byFolder(members, depth);
    const beside = members.length - large.reduce((sum, [, inside]) => sum + inside.length, 0);
    if (large.length === 0 || beside > limit) floods.set(`${outermost}/`, members);
    else if (beside === 0 && large.length === 1) narrow(outermost, members, depth + 1);
    else for (const [folder, inside] of large) narrow(folder, inside, depth + 1);
  }

  for (const [folder, inside] of byFolder(names, 0)) narrow(folder, inside, 1);
  return floods;
}
