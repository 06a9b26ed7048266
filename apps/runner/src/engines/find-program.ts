import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Environment } from '../os/child.ts';
import { listFolder } from '../os/files.ts';
import { BUILT_IN } from './catalog.ts';

const HOME_FOLDERS = [
  '.local/bin',
  ...BUILT_IN.flatMap((engine) => engine.installFolders ?? []),
  '.npm-global/bin',
  '.volta/bin',
  '.bun/bin',
];

/** PATH, then where installers put programs: a daemon started as a service has a bare PATH. */
export function searchFolders(program: string, env: Environment): string[] {
  if (isAbsolute(program)) return [dirname(program)];
  const home = env.HOME ?? homedir();
  const nvm = join(env.NVM_DIR ?? join(home, '.nvm'), 'versions/node');
  const newestFirst = listFolder(nvm).sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  const folders = [
    ...(env.PATH ?? '').split(delimiter).filter(isAbsolute),
    ...HOME_FOLDERS.map((folder) => join(home, folder)),
    ...newestFirst.map((version) => join(nvm, version, 'bin')),
    ...(process.platform === 'darwin' ? ['/opt/homebrew/bin', '/usr/local/bin'] : []),
  ];
  return [...new Set(folders)];
}

function isRunnable(path: string): boolean {
  try {
    // Most are missing, and throwing an error for each would cost an idle daemon more than the checks do.
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function findProgram(program: string, env: Environment): string | undefined {
  return searchFolders(program, env)
    .map((folder) => resolve(folder, program))
    .find(isRunnable);
}
