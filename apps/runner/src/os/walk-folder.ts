import { opendir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode } from './files.ts';

interface Walk {
  /** How many entries to look at, which also ends a circle of links. */
  limit: number;
  enters(name: string, depth: number): boolean;
  followsLinks?: boolean;
}

/** For `catch`: ignores a path that has gone, is closed to us, or is a link to nowhere. */
export function unlessUnreadable(error: unknown): undefined {
  if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG')) return undefined;
  throw error;
}

/** The paths under `root` that are not folders, relative to it and nearest first. */
export async function walkFolder(root: string, { limit, enters, followsLinks }: Walk): Promise<string[]> {
  const files: string[] = [];
  const folders = [{ path: '', depth: 0 }];
  let seen = 0;
  for (const { path: folder, depth } of folders) {
    for await (const entry of (await opendir(join(root, folder)).catch(unlessUnreadable)) ?? []) {
      if (++seen > limit) return files;
      const path = join(folder, entry.name);
      const kind =
        followsLinks && entry.isSymbolicLink() ? await stat(join(root, path)).catch(unlessUnreadable) : entry;
      if (!kind?.isDirectory()) files.push(path);
      else if (enters(entry.name, depth + 1)) folders.push({ path, depth: depth + 1 });
    }
  }
  return files;
}
