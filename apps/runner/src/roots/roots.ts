import { realpathSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { Failure } from '@farhand/protocol';
import { z } from 'zod';
import { hasCode, replaceFile } from '../os/files.ts';
import { containsPath } from '../os/paths.ts';
import { statePath } from '../state/layout.ts';
import { readSettingsFolder } from '../state/read-settings.ts';
import { realPath, repoKey, requireFolder } from '../workspaces/repos.ts';

const Root = z.object({ path: z.string() });

function rootFile(home: string, path: string): string {
  return join(statePath(home, 'roots'), `${repoKey(path)}.json`);
}

/** In the disk's own letter case, with no link in it. Undefined if it leads nowhere that can be read. */
export function realOrNone(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch (error) {
    const codes = ['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'];
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  }
}

/** The full path for one that starts at `~`, or else at `from`. */
export function spellOutPath(typed: string, from: string): string {
  return resolve(
    from,
    typed.replace(/^~(?=$|\/)/, () => homedir()),
  );
}

/** The folders under which the machine's owner may add repos from afar, by the real paths that they had when added. */
export function listRoots(home: string): string[] {
  const { items } = readSettingsFolder(statePath(home, 'roots'), Root, 'Delete the file.');
  return items.map(({ path }) => path).sort();
}

/** Why a root cannot be used now. One that has become a link leads somewhere that its owner never named. */
export function rootProblem(root: string): string | undefined {
  const real = realOrNone(root);
  if (real === root) return undefined;
  return real
    ? `The root ${root} now leads to another folder. To use that one, run \`farhand root add\` again.`
    : `The root ${root} is gone. Restore it, or remove it with \`farhand root rm\`.`;
}

export function addRoot(home: string, typed: string): string {
  if (!typed.trim()) throw new Failure('invalid_request', 'Give the path of a folder, such as ~/code.');
  const path = requireFolder(typed);
  if (path === '/')
    throw new Failure('invalid_request', '/ is the whole machine. Give the folder that has your checkouts.');
  if (containsPath(realpathSync.native(home), path))
    throw new Failure('invalid_request', `${path} holds Farhand's own state. Give the folder that has your checkouts.`);
  replaceFile(rootFile(home, path), `${JSON.stringify({ path }, null, 2)}\n`);
  return path;
}

/** The root that this names. It is tried as it is spelt first, since it may be gone or have become a link. */
export function findRoot(home: string, typed: string): string {
  const roots = listRoots(home);
  const spellings = [spellOutPath(typed, '.'), spellOutPath(typed.trim(), '.'), realPath(typed)];
  const root = spellings.find((path) => roots.includes(path));
  if (root) return root;
  throw new Failure('not_found', `${typed} is not a root. The machine has: ${roots.join(', ') || 'none'}.`);
}

export function removeRoot(home: string, typed: string): string {
  const root = findRoot(home, typed);
  rmSync(rootFile(home, root), { force: true });
  return root;
}

export function requireRoots(home: string): [string, ...string[]] {
  const [first, ...others] = listRoots(home);
  if (first) return [first, ...others];
  throw new Failure('forbidden', 'That machine has no root. Run `farhand root add ~/code` on it first.');
}
