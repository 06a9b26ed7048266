import { existsSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { containsPath } from '../os/paths.ts';
import { listRepos } from './repos.ts';

/** What tells a path of a moved repo from the same path in a folder that took its place. */
type Origin = { startedAt: number } | { repoPath: string };

/** Where a session's path is now, if it has gone with a repo that was moved. Otherwise the path itself. */
export function followMove(home: string, path: string, origin: Origin): string {
  const candidates = listRepos(home).flatMap((repo) =>
    (repo.formerPaths ?? []).flatMap((former) => {
      const wasThere =
        'startedAt' in origin ? origin.startedAt < (repo.leftAt?.[former] ?? 0) : origin.repoPath === repo.path;
      return wasThere && containsPath(former, path) && !containsPath(repo.path, path)
        ? join(repo.path, relative(former, path))
        : [];
    }),
  );
  return candidates.find(existsSync) ?? candidates[0] ?? path;
}

/** The same for a session's every status report. It reads the repos again only when another folder is at the path. */
export class MoveFollower {
  readonly #home: string;
  readonly #unmoved = new Map<string, string>();

  constructor(home: string) {
    this.#home = home;
  }

  follow(path: string, startedAt: number): string {
    const stats = existsSync(path) ? statSync(path, { throwIfNoEntry: false }) : undefined;
    const folder = stats && `${stats.ino}:${stats.birthtimeMs}`;
    if (folder && this.#unmoved.get(path) === folder) return path;
    const now = followMove(this.#home, path, { startedAt });
    if (folder && now === path) this.#unmoved.set(path, folder);
    return now;
  }
}
