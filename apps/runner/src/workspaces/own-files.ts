import { existsSync, type Stats } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hasCode } from '../os/files.ts';

/** Folders and files that only package managers, compilers and test runners write. */
const TOOLS_OWN =
  /(^|\/)(node_modules|__pycache__|\.(next|nuxt|svelte-kit|turbo|parcel-cache|nyc_output|gradle|tox|eslintcache|DS_Store)|\.husky\/_|[^/]+\.(tsbuildinfo|egg-info))(\/|$)/;
/** A cache or a Python environment has one of these at its top. */
const MARKERS = ['CACHEDIR.TAG', 'pyvenv.cfg'];
/** Such a folder may hold source or a report, so only ignored files of the kinds that a build leaves are passed over. */
const BUILT = [
  /(^|\/)(dist|build|out|target)\/.*\.([cm]?js|d\.[cm]?ts|map|css|wasm|woff2?|class|o|a|so|pyc)$/,
  /(^|\/)dist\/(.*\/)?(index\.html|[^/]*\.(svg|ico))$/,
  /(^|\/)coverage\/.*\.(html|css|js|png|json|xml|info)$/,
];
/** Some file systems round their times down, by up to this. */
const COARSE_MS = 2000;

function unlessGone(error: unknown): undefined {
  if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
  throw error;
}

/** No program can set this time, and a move changes it too. */
function changedAfter({ ctimeMs }: Stats, since: number): boolean {
  return ctimeMs + (ctimeMs % 1000 === 0 ? COARSE_MS : 0) > since;
}

/** Whether a tracked file was changed or deleted after `since`. A folder in its place, as of a submodule, always counts. */
export async function isOwnEdit(path: string, since: number): Promise<boolean> {
  const found = await lstat(path).catch(unlessGone);
  if (found) return found.isDirectory() || changedAfter(found, since);
  let folder = dirname(path);
  while (!existsSync(folder)) folder = dirname(folder);
  return changedAfter(await lstat(folder), since);
}

/** The first file at or under an untracked or ignored name that is from after `since`, and is not installed or built. */
export async function firstOwnFile(
  top: string,
  name: string,
  since: number,
  isIgnored: boolean,
): Promise<string | undefined> {
  if (TOOLS_OWN.test(name)) return undefined;
  const path = join(top, name.replace(/\/$/, ''));
  const found = await lstat(path).catch(unlessGone);
  if (!found) return undefined;
  const isNew = changedAfter(found, since);
  // Git names the files of a folder that ignores itself one by one.
  const isMarked = (folder: string): boolean =>
    folder !== '.' && (MARKERS.some((marker) => existsSync(join(top, folder, marker))) || isMarked(dirname(folder)));
  if (!found.isDirectory())
    return isNew && !(isIgnored && BUILT.some((kind) => kind.test(name))) && !isMarked(dirname(name))
      ? name
      : undefined;
  if (isMarked(name)) return undefined;
  const entries = await readdir(path).catch(() => undefined);
  if (!entries) return name;
  // The files in a folder that was moved here keep their old times.
  for (const entry of entries) {
    const own = await firstOwnFile(top, join(name, entry), isNew ? 0 : since, isIgnored);
    if (own) return own;
  }
  return undefined;
}
