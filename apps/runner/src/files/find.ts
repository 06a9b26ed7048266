import { lstat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Failure, type FileFacts, type FoundFiles, type LocatedFiles, type LocateFiles } from '@farhand/protocol';
import { bestFiles, recentFiles } from '../completion/files.ts';
import type { Git } from '../git/git.ts';
import { bytesOf, rawName } from '../git/names.ts';
import { unlessUnreadable } from '../os/walk-folder.ts';
import { factsOf } from './facts.ts';
import { isInside, resolvePath } from './resolve.ts';
import type { WorkspaceRoot } from './workspace-root.ts';

async function factsAt(workspace: WorkspaceRoot, named: string, from?: string[]): Promise<FileFacts | undefined> {
  const found = await resolvePath(workspace, named, from).catch((error: unknown) => {
    if (error instanceof Failure) return undefined;
    throw error;
  });
  const stats = found && (await lstat(bytesOf(found.real), { bigint: true }).catch(unlessUnreadable));
  return found && (stats?.isFile() || stats?.isDirectory()) ? factsOf(found.path, stats) : undefined;
}

/** Git's folder is the root. What git ignores is found only by its whole path. */
export async function findFiles(workspace: WorkspaceRoot, git: Git, name: string): Promise<FoundFiles> {
  const typed = name.trim();
  const [exact, { names, more }] = await Promise.all([
    factsAt(workspace, typed),
    // `main js` finds `main.js`, and a name with spaces still matches.
    bestFiles(git, typed.replaceAll(' ', ''), (real) => isInside(workspace, rawName(real))),
  ]);
  const paths = new Set(exact?.path ? [exact.path, ...names] : names);
  return { items: [...paths].map((path) => ({ path })), more };
}

/** An agent writes a path from its own folder, or only the end of one. That counts if no other file's path ends so. */
export async function locateFiles(
  workspace: WorkspaceRoot,
  git: Git,
  { paths, from }: LocateFiles,
): Promise<LocatedFiles> {
  const { root, cwd } = workspace;
  const folders = [resolve(cwd, from ?? ''), cwd, root];
  async function byItsEnd(named: string): Promise<FileFacts | undefined> {
    const end = `/${named}`;
    const [only, another] = (await recentFiles(git)).paths.filter((path) => path.endsWith(end));
    return only && !another ? factsAt(workspace, join(root, only)) : undefined;
  }
  const items: LocatedFiles['items'] = [];
  // One at a time, since terminals share this thread.
  for (const named of paths) items.push((await factsAt(workspace, named, folders)) ?? (await byItsEnd(named)) ?? null);
  return { items };
}
