import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Environment } from '../os/child.ts';
import { isRunnable, listFolder } from '../os/files.ts';
import { PLATFORM } from '../os/platform.ts';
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
    ...PLATFORM.programFolders,
  ];
  return [...new Set(folders)];
}

export function findProgram(program: string, env: Environment): string | undefined {
  return searchFolders(program, env)
    .map((folder) => resolve(folder, program))
    .find(isRunnable);
}
