import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { containsPath } from '../os/paths.ts';
import { listRepos } from './repos.ts';

/** Where a recorded path is now, if it has gone with a repo that was moved. Otherwise the path itself. */
export function followMove(home: string, path: string): string {
  if (existsSync(path)) return path;
  const candidates = listRepos(home).flatMap((repo) =>
    (repo.formerPaths ?? []).flatMap((former) =>
      containsPath(former, path) ? join(repo.path, relative(former, path)) : [],
    ),
  );
  return candidates.find(existsSync) ?? path;
}
