import { createHash } from 'node:crypto';
import {
  chmodSync,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { Failure } from '@farhand/protocol';
import pLimit from 'p-limit';
import { foldersAbove, pathOf, type RawName, readable } from '../git/names.ts';
import { hasCode, ifPresent } from '../os/files.ts';

/** A file as it lies on disk, by the hash of its bytes or of a link's target. Null is no file. */
export type FileState = { hash: string; mode: number | 'link' } | null;

const FLUSHES_AT_ONCE = 16;

/** Work on one file is synchronous, which is many times faster. This lets the daemon's other work run between files. */
export async function* oneByOne<Item>(items: Item[]): AsyncGenerator<Item> {
  for (const item of items) yield await setImmediate(item);
}

export const hashOf = (bytes: Buffer): string => createHash('sha256').update(bytes).digest('hex');

export function isSame(a: FileState, b: FileState): boolean {
  return a?.hash === b?.hash && a?.mode === b?.mode;
}

/** The outermost thing above a name that is there and is no folder. Nothing is read or written through a link. */
export function blockerOf(folder: string, name: RawName): RawName | undefined {
  return foldersAbove(name).find((above) => ifPresent(() => lstatSync(pathOf(folder, above)))?.isDirectory() === false);
}

/** A folder counts as no file. */
export function readState(folder: string, name: RawName): { state: FileState; bytes: Buffer } {
  const path = pathOf(folder, name);
  const stats = blockerOf(folder, name) === undefined ? ifPresent(() => lstatSync(path)) : undefined;
  if (!stats || stats.isDirectory()) return { state: null, bytes: Buffer.alloc(0) };
  const isLink = stats.isSymbolicLink();
  if (!isLink && !stats.isFile())
    throw new Failure(
      'conflict',
      `Nothing was changed. ${readable(name)} is a pipe, a socket or a device. Remove it first.`,
    );
  const bytes = isLink ? readlinkSync(path, 'buffer') : readFileSync(path);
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

  put(bytes: Buffer): string {
    const hash = hashOf(bytes);
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeFileSync(this.pathOf(hash), bytes, { mode: 0o600 });
    return hash;
  }

  /** Makes these outlast a power cut. A disk commits several at once about as fast as one. */
  async flush(hashes: string[]): Promise<void> {
    const limit = pLimit(FLUSHES_AT_ONCE);
    const flushOne = async (hash: string): Promise<void> => {
      const file = await open(this.pathOf(hash), 'r+');
      await file.sync().finally(() => file.close());
    };
    await Promise.all(hashes.map((hash) => limit(flushOne, hash)));
  }
}

/** Like git, it removes the folders that this leaves empty. */
export function removeFile(folder: string, name: RawName): void {
  rmSync(pathOf(folder, name), { force: true });
  try {
    for (const above of foldersAbove(name).reverse()) rmdirSync(pathOf(folder, above));
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOENT', 'EACCES', 'EBUSY')) throw error;
  }
}

/** A reader sees the old file or the new one. `draft` is a name to use beside it meanwhile. */
export function writeState(
  folder: string,
  name: RawName,
  { hash, mode }: NonNullable<FileState>,
  { contents, draft }: { contents: Contents; draft: RawName },
): void {
  const above = foldersAbove(name).at(-1) ?? '.';
  const [path, draftPath] = [pathOf(folder, name), pathOf(folder, `${above}/${draft}`)];
  mkdirSync(pathOf(folder, above), { recursive: true });
  rmSync(draftPath, { force: true });
  try {
    if (mode === 'link') symlinkSync(readFileSync(contents.pathOf(hash)), draftPath);
    else {
      copyFileSync(contents.pathOf(hash), draftPath);
      chmodSync(draftPath, mode);
    }
    if (ifPresent(() => lstatSync(path))?.isDirectory()) removeEmptyFolders(folder, name);
    renameSync(draftPath, path);
  } finally {
    rmSync(draftPath, { force: true });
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
function removeEmptyFolders(folder: string, name: RawName): void {
  for (const inner of namesUnder(folder, name).folders.reverse()) rmdirSync(pathOf(folder, inner));
}
