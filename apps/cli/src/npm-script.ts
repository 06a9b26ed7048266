import { delimiter } from 'node:path';

/** Whether this is a checkout's `npm start`, where `farhand` is not on the PATH. */
export const UNDER_NPM_START =
  process.env.npm_package_name === 'farhand' && process.env.npm_lifecycle_event === 'start';

/**
 * npm runs a script in the package's folder, with the package's settings and tools in its environment.
 * This goes back to where the person was, and drops what their sessions should not inherit.
 */
export function leaveNpmScript(): void {
  if (!UNDER_NPM_START) return;
  const { env } = process;
  if (env.INIT_CWD) process.chdir(env.INIT_CWD);
  for (const name of Object.keys(env)) {
    if (/^(npm_(?!config_.*(registry|proxy))|(INIT_CWD|NODE|COLOR)$)/.test(name)) delete env[name];
  }
  const folders = (env.PATH ?? '').split(delimiter);
  env.PATH = folders.slice(folders.findIndex((folder) => folder.endsWith('node-gyp-bin')) + 1).join(delimiter);
}
