import { createHash } from 'node:crypto';
import { lstatSync, readdirSync } from 'node:fs';
import { chmod, copyFile, mkdir, readFile, readlink, rename, rm, rmdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Failure } from '@farhand/protocol';
import { foldersAbove, pathOf, type RawName, readable } from '../git/names.ts';
import { hasCode, ifPresent } from '../os/files.ts';

/** A file as it lies on disk, by the hash of its bytes or of a link's target. Null is no file. */
export type FileState = { hash: string; mode: number | 'link' } | null;

export const hashOf = (bytes: Buffer): string => createHash('sha256').update(bytes).digest('hex');

export function isSame(a: FileState, b: FileState): boolean {
  return a?.hash === b?.hash && a?.mode === b?.mode;
}

/** The outermost thing above a name that is there and is no folder. Nothing is read or written through a link. */
export function blockerOf(folder: string, name: RawName): RawName | undefined {
  return foldersAbove(name).find((above) => ifPresent(() => lstatSync(pathOf(folder, above)))?.isDirectory() === false);
}

/** A folder counts as no file. */
export async function readState(folder: string, name: RawName): Promise<{ state: FileState; bytes: Buffer }> {
  const path = pathOf(folder, name);
  const stats = blockerOf(folder, name) === undefined ? ifPresent(() => lstatSync(path)) : undefined;
  if (!stats || stats.isDirectory()) return { state: null, bytes: Buffer.alloc(0) };
  const isLink = stats.isSymbolicLink();
  if (!isLink && !stats.isFile())
    throw new Failure(
      'conflict',
      `Nothing was changed. ${readable(name)} is a pipe, a socket or a device. Remove it first.`,
    );
  const bytes = await (isLink ? readlink(path, 'buffer') : readFile(path));
  return { state: { hash: hashOf(bytes), mode: isLink ? 'link' : stats.mode & 0o777 }, bytes };
}

/** A folder of file contents, each under its hash. */
export class Contents {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  pathOf(hash: string): string {
    return join(this.#folder, hash);
  }

  /** With `flush` it outlasts a power cut. */
  async put(bytes: Buffer, flush = false): Promise<string> {
    const hash = hashOf(bytes);
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    await writeFile(this.pathOf(hash), bytes, { mode: 0o600, flush });
    return hash;
  }
}

/** Like git, it removes the folders that this leaves empty. */
export async function removeFile(folder: string, name: RawName): Promise<void> {
  await rm(pathOf(folder, name), { force: true });
  try {
    for (const above of foldersAbove(name).reverse()) await rmdir(pathOf(folder, above));
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOENT', 'EACCES', 'EBUSY')) throw error;
  }
}

/** A reader sees the old file or the new one. `draft` is a name to use beside it meanwhile. */
export async function writeState(
  folder: string,
  name: RawName,
  { hash, mode }: NonNullable<FileState>,
  { contents, draft }: { contents: Contents; draft: RawName },
): Promise<void> {
  const above = foldersAbove(name).at(-1) ?? '.';
  const [path, draftPath] = [pathOf(folder, name), pathOf(folder, `${above}/${draft}`)];
  await mkdir(pathOf(folder, above), { recursive: true });
  await rm(draftPath, { force: true });
  try {
    if (mode === 'link') await symlink(await readFile(contents.pathOf(hash)), draftPath);
    else await copyFile(contents.pathOf(hash), draftPath).then(() => chmod(draftPath, mode));
    if (ifPresent(() => lstatSync(path))?.isDirectory()) await removeEmptyFolders(folder, name);
    await rename(draftPath, path);
  } finally {
    await rm(draftPath, { force: true });
  }
}

/** The names of all that is in a folder, by kind. */
export function namesUnder(folder: string, name: RawName): { files: RawName[]; folders: RawName[] } {
  const found = { files: [] as RawName[], folders: [name] };
  for (const inner of found.folders) {
    for (const entry of readdirSync(pathOf(folder, inner), 'latin1')) {
      const below = `${inner}/${entry}`;
      (lstatSync(pathOf(folder, below)).isDirectory() ? found.folders : found.files).push(below);
    }
  }
  return found;
}

/** Fails if there is a file in it. */
async function removeEmptyFolders(folder: string, name: RawName): Promise<void> {
  for (const inner of namesUnder(folder, name).folders.reverse()) await rmdir(pathOf(folder, inner));
}
