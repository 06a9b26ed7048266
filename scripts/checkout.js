// Takes a fresh clone to a built one, and is quick when there is nothing to do. It runs before any
// dependency is installed, so it uses Node's own modules only.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = resolve(fileURLToPath(new URL('..', import.meta.url)));
// Dev and optional packages are needed whatever NODE_ENV says: they hold the build tools and their binaries.
export const INSTALL = ['npm', 'ci', '--include=dev', '--include=optional', '--ignore-scripts'];
const STEP_DEADLINE_MS = 15 * 60_000;
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

/** Runs a command, and shows its output only if it fails. */
function succeeds(cwd, [command, ...args]) {
  const options = { cwd, encoding: 'utf8', timeout: STEP_DEADLINE_MS, maxBuffer: MAX_OUTPUT_BYTES };
  const { status, stdout, stderr, error } = spawnSync(command, args, options);
  if (status !== 0) console.error(error?.message ?? `${stdout}${stderr}`.trimEnd());
  return status === 0;
}

const stampIn = (folder) => join(folder, 'node_modules/.farhand-installed');

function lockHash(folder) {
  return createHash('sha256')
    .update(readFileSync(join(folder, 'package-lock.json')))
    .digest('hex');
}

export function markInstalled(folder) {
  writeFileSync(stampIn(folder), lockHash(folder));
}

/** Runs the steps in a folder, unless they have already succeeded for its present lock file. */
export function install(what, folder, steps) {
  if (existsSync(stampIn(folder)) && readFileSync(stampIn(folder), 'utf8') === lockHash(folder)) return true;
  console.error(`Installing ${what}...`);
  if (!steps.every((step) => succeeds(folder, step))) return false;
  markInstalled(folder);
  return true;
}

function fail(message) {
  console.error(`farhand: ${message}`);
  process.exit(1);
}

export function installAndBuild() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19))
    fail(`This is Node ${process.versions.node}. Install 20.19 or later.`);

  if (!install('dependencies', ROOT, [INSTALL])) fail('`npm ci` failed, as shown above. Check the network and retry.');

  if (!existsSync(join(ROOT, 'apps/cli/dist'))) console.error('Building...');
  if (!succeeds(ROOT, ['npm', 'run', 'build'])) fail('The build failed. Fix the error above and retry.');
}
