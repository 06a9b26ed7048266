import { lstatSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Git } from '../git/git.ts';
import { ifPresent } from '../os/files.ts';

/** Tools such as pytest and venv hide their own folder with a .gitignore of `*` inside it. */
function foldersThatIgnoreThemselves(top: string, ignored: string[]): string[] {
  const ignoresAll = (name: string): boolean =>
    /^\*\r?$/m.test(ifPresent(() => readFileSync(join(top, name), 'utf8')) ?? '');
  return ignored
    .filter((name) => basename(name) === '.gitignore' && ignoresAll(name))
    .map((name) => `${dirname(name)}/`);
}

async function isSameFile(git: Git, ours: string, theirs: string): Promise<boolean> {
  const own = ifPresent(() => lstatSync(ours));
  if (own?.isSymbolicLink()) {
    if (ifPresent(() => lstatSync(theirs))?.isSymbolicLink() && readlinkSync(ours) === readlinkSync(theirs))
      return true;
    // A setup command may link to the main checkout's file, where a copy would go stale.
    const target = ifPresent(() => realpathSync.native(ours));
    return target !== undefined && target === ifPresent(() => realpathSync.native(theirs));
  }
  // The main checkout's may be only a link to this one.
  const other = ifPresent(() => realpathSync.native(theirs));
  if (!own?.isFile() || !other || other === ours) return false;
  const found = statSync(other);
  if (!found.isFile() || found.size !== own.size) return false;
  const [first, second] = (await git.find('hash-object', '--no-filters', '--', ours, other))?.split('\n') ?? [];
  return first !== undefined && first === second;
}

/**
 * Of what git ignores in a checkout, the files that the main checkout lacks or has otherwise. An ignored folder is
 * taken to be built or installed, and is not looked into.
 */
export async function ownIgnoredFiles(git: Git, mainFolder: string, ignored: string[]): Promise<string[]> {
  const folders = foldersThatIgnoreThemselves(git.folder, ignored);
  const own: string[] = [];
  for (const name of ignored) {
    if (name.endsWith('/') || folders.some((folder) => name.startsWith(folder))) continue;
    if (!(await isSameFile(git, join(git.folder, name), join(mainFolder, name)))) own.push(name);
  }
  return own;
}
