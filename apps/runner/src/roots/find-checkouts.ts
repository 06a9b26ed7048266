import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Checkouts } from '@farhand/protocol';
import { unlessUnreadable } from '../os/walk-folder.ts';
import { listRepos } from '../workspaces/repos.ts';
import { whyNotOffered } from './checkouts.ts';
import { findMovedRepo } from './move-repo.ts';
import { listRoots, rootProblem } from './roots.ts';

/** Deep enough for HOST/OWNER/NAME. */
const MAX_DEPTH = 3;
const MAX_FOLDERS = 5000;
const MAX_FOUND = 300;

/** The checkouts under the roots that could be added. It follows no link, and looks into no checkout or hidden folder. */
export async function findCheckouts(home: string): Promise<Checkouts> {
  const roots = listRoots(home).map((path) => ({ path, problem: rootProblem(path) ?? null }));
  const registered = new Set(listRepos(home).map(({ path }) => path));
  const queue = roots.filter(({ problem }) => !problem).map(({ path }) => ({ folder: path, depth: 0 }));
  const found = new Set<string>();
  let visited = 0;
  for (const { folder, depth } of queue) {
    if (visited === MAX_FOLDERS || found.size === MAX_FOUND) break;
    visited++;
    const entries = (await readdir(folder, { withFileTypes: true }).catch(unlessUnreadable)) ?? [];
    if (depth > 0 && entries.some(({ name }) => name === '.git')) {
      if (!registered.has(folder) && !whyNotOffered(home, folder)) found.add(folder);
    } else if (depth < MAX_DEPTH) {
      for (const entry of entries) {
        if (entry.isDirectory() && !entry.name.startsWith('.') && entry.name !== 'node_modules')
          queue.push({ folder: join(folder, entry.name), depth: depth + 1 });
      }
    }
  }
  const items = [...found]
    .map((path) => ({ path, name: basename(path), movedFrom: findMovedRepo(home, { path })?.path ?? null }))
    .sort((a, b) => a.name.localeCompare(b.name));
  return { roots, items, truncated: visited < queue.length };
}
