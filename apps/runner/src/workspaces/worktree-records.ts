import { existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Worktree } from '@farhand/protocol';
import { z } from 'zod';
import { replaceFile } from '../os/files.ts';
import { containsPath } from '../os/paths.ts';
import { statePath } from '../state/layout.ts';
import { readSettingsFolder } from '../state/read-settings.ts';
import { listRepos, repoKey } from './repos.ts';
import { branchMadeFor, worktreeFolders } from './unrecorded-worktrees.ts';
import { folderName, worktreesFolder, worktreesFolderInState } from './worktree-path.ts';

/** In characters, of up to four bytes each. A file's name has room for 255 bytes. */
const MAX_FOLDER_NAME = 60;

/** What the runner knows of a worktree that it made. It is kept after the worktree is removed. */
const WorktreeRecord = z.object({
  repoPath: z.string(),
  /** The branch that it was made for. With the repo, that names it. */
  branch: z.string(),
  /** Its top folder. */
  path: z.string(),
  base: z.string().optional(),
  /** What it had checked out when it was last opened or removed. */
  lastBranch: z.string().optional(),
  /** Where its branch started, if that was made for it. */
  firstCommit: z.string().optional(),
  /** Where its branch stood when that was deleted for having no commits of its own. */
  emptyAt: z.string().optional(),
  /** Its last removal, and the answer to give if that is asked for again. */
  removal: z.object({ id: z.string(), worktree: Worktree, done: z.boolean() }).optional(),
});
export type WorktreeRecord = z.infer<typeof WorktreeRecord>;

function recordFile(home: string, { repoPath, path }: WorktreeRecord): string {
  return join(statePath(home, 'workspaces'), `${repoKey(`${repoPath}\0${path}`)}.json`);
}

function readRecords(home: string): WorktreeRecord[] {
  return readSettingsFolder(statePath(home, 'workspaces'), WorktreeRecord, 'Delete the file.').items;
}

export function saveWorktree(home: string, record: WorktreeRecord): void {
  replaceFile(recordFile(home, record), `${JSON.stringify(record, null, 2)}\n`);
}

export function forgetWorktree(home: string, record: WorktreeRecord): void {
  rmSync(recordFile(home, record), { force: true });
}

function unrecorded(repoPath: string, path: string): WorktreeRecord {
  return { repoPath, path, branch: branchMadeFor(path) ?? basename(path) };
}

/** All that Farhand made of a repo: also those that were removed, and those whose record is missing or damaged. */
export function worktreesOf(home: string, repoPath: string): WorktreeRecord[] {
  const recorded = readRecords(home).filter((record) => record.repoPath === repoPath);
  const others = worktreeFolders(home, repoPath).filter((path) => !recorded.some((record) => record.path === path));
  return [...recorded, ...others.map((path) => unrecorded(repoPath, path))];
}

/** The worktree that holds this folder, if Farhand made it. */
export function worktreeAround(home: string, folder: string): WorktreeRecord | undefined {
  const recorded = readRecords(home).find(({ path }) => containsPath(path, folder));
  if (recorded) return recorded;
  for (const { path: repoPath } of listRepos(home)) {
    const path = worktreeFolders(home, repoPath).find((each) => containsPath(each, folder));
    if (path) return unrecorded(repoPath, path);
  }
  return undefined;
}

/** The one that was made for this branch. */
export function findWorktree(home: string, repoPath: string, branch: string): WorktreeRecord | undefined {
  const all = worktreesOf(home, repoPath);
  const named = all.find((record) => record.branch === branch);
  if (named) return named;
  // One that git can tell nothing about goes by its folder's name, until the server says what it was made for.
  const path = join(worktreesFolderInState(home, repoPath), folderName(branch));
  const guessed = all.find((record) => record.path === path && record.branch === basename(path) && !record.lastBranch);
  return guessed && !branchMadeFor(path) ? { ...guessed, branch } : undefined;
}

/** `wanted`, or else that with the first number that makes it free. */
export function withFreeNumber(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted;
  for (let number = 2; isTaken(name); number++) name = `${wanted}-${number}`;
  return name;
}

/** A folder that no other worktree has, or had: an agent finds its conversations by their folder. */
export function newWorktreePath(home: string, repoPath: string, branch: string): string {
  const place = worktreesFolder(home, repoPath);
  const taken = worktreesOf(home, repoPath).map(({ path }) => basename(path).toLowerCase());
  const wanted = [...folderName(branch)].slice(0, MAX_FOLDER_NAME).join('');
  const isTaken = (name: string): boolean => taken.includes(name.toLowerCase()) || existsSync(join(place, name));
  return join(place, withFreeNumber(wanted, isTaken));
}

/** Where one was that is gone and left no record, unless another has that folder now. */
export function formerWorktreePath(home: string, repoPath: string, branch: string): string {
  const path = join(worktreesFolderInState(home, repoPath), folderName(branch));
  const isTaken = worktreesOf(home, repoPath).some((other) => basename(other.path) === basename(path));
  return isTaken ? newWorktreePath(home, repoPath, branch) : path;
}
