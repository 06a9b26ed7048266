import { readdir, readlink, realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { Failure } from '@farhand/protocol';
import { bytesOf, type RawName, rawName, readable } from '../git/names.ts';
import { hasCode } from '../os/files.ts';
import { containsPath } from '../os/paths.ts';
import type { WorkspaceRoot } from './workspace-root.ts';

/** As many as Linux follows. */
const MAX_LINKS = 40;
const NOT_UTF8 = rawName('\uFFFD');

/** Something that is in the workspace. */
export interface Resolved {
  /** Its real path. */
  real: RawName;
  /** The same from the root, to be shown. */
  path: string;
}

export function isInside({ root, closed }: WorkspaceRoot, real: RawName): boolean {
  return containsPath(rawName(root), real) && !(closed && containsPath(rawName(closed), real));
}

/** The same words whether or not anything is there. */
export function outside(named: string): Failure {
  const rule = "Only the workspace's own files can be opened, and none of Farhand's.";
  return new Failure('forbidden', `${named} leads outside this workspace. ${rule}`);
}

/** Why the system would not give something that is in the workspace. */
export function unreadable(named: string, error: unknown): unknown {
  const what = named || "The workspace's folder";
  if (hasCode(error, 'ENOENT', 'ENOTDIR', 'ENAMETOOLONG'))
    return new Failure('not_found', `${what} is not in this workspace. It may have been moved or deleted.`);
  if (hasCode(error, 'ELOOP')) return new Failure('not_found', `${what} is a link that leads to no file.`);
  if (hasCode(error, 'EACCES', 'EPERM'))
    return new Failure('forbidden', `The runner's user may not read ${what}. Check its permissions on the machine.`);
  return error;
}

/** A name that is not UTF-8 is listed with replacement characters. This finds it again, unless another reads the same. */
async function spellingOf(folder: RawName, name: RawName): Promise<RawName | undefined> {
  if (!name.includes(NOT_UTF8)) return undefined;
  const names = await readdir(bytesOf(folder), 'latin1').catch(() => []);
  const [found, another] = names.filter((each) => rawName(readable(each)) === name);
  return another || found === name ? undefined : found;
}

/** Where a path leads. With an `error`, where it would lead, so that a failure outside can be told from one inside. */
async function follow(path: RawName, links = { left: MAX_LINKS }): Promise<{ real: RawName; error?: unknown }> {
  try {
    return { real: await realpath(bytesOf(path), 'latin1') };
  } catch (error) {
    if (path === dirname(path)) throw error;
    const parent = await follow(dirname(path), links);
    const real = join(parent.real, basename(path));
    if (parent.error || links.left-- <= 0) return { real, error };
    const respelt = real === path ? await spellingOf(parent.real, basename(path)) : basename(path);
    if (respelt) return follow(join(parent.real, respelt), links);
    const target = await readlink(bytesOf(real), 'latin1').catch(() => undefined);
    return { real: target ? (await follow(resolve(parent.real, target), links)).real : real, error };
  }
}

/**
 * The first thing in the workspace that `named` leads to from one of these folders. It is taken as it is written, and
 * then as it may have been meant: without spaces around it, or with `~` as the home.
 */
export async function resolvePath(
  workspace: WorkspaceRoot,
  named: string,
  from: string[] = [workspace.root, workspace.cwd],
): Promise<Resolved> {
  const meant = named.trim().replace(/^~(?=\/)/, (tilde) => workspace.userHome ?? tilde);
  const paths = new Set([named, meant].flatMap((path) => from.map((folder) => rawName(resolve(folder, path)))));
  let refusal: unknown;
  for (const path of paths) {
    const { real, error } = await follow(path);
    if (!isInside(workspace, real)) refusal ??= outside(named);
    else if (error) refusal ??= unreadable(named, error);
    else return { real, path: readable(relative(rawName(workspace.root), real)) };
  }
  throw refusal;
}
