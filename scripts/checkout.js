// Takes a fresh clone to a built one, and is quick when there is nothing to do. It runs before any
// dependency is installed, so it uses Node's own modules only.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const ROOT = resolve(fileURLToPath(new URL('..', import.meta.url)));
// Dev and optional packages are needed whatever NODE_ENV says: they hold the build tools and their binaries.
export const INSTALL = ['npm', 'ci', '--include=dev', '--include=optional', '--ignore-scripts'];
const STEP_DEADLINE_MS = 15 * 60_000;
const TICK_MS = 100;
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

/** Runs commands until one fails, and gives that one's output. */
async function failureOf(cwd, commands) {
  try {
    for (const [command, ...args] of commands)
      await promisify(execFile)(command, args, { cwd, timeout: STEP_DEADLINE_MS, maxBuffer: MAX_OUTPUT_BYTES });
    return undefined;
  } catch ({ stdout = '', stderr = '', message }) {
    return `${stdout}${stderr}`.trimEnd() || message;
  }
}

/** Runs commands as one step, shown in the form of `farhand up`'s own. Their output shows only if one fails. */
async function step(name, cwd, commands) {
  const { stderr } = process;
  const since = performance.now();
  function show(ending = '') {
    const seconds = ((performance.now() - since) / 1000).toFixed(1);
    stderr.write(`${stderr.isTTY ? '\r' : ''}  ${name.padEnd(10)}${seconds.padStart(5)} s${ending}`);
  }
  const ticker = stderr.isTTY ? setInterval(show, TICK_MS) : undefined;
  if (!ticker && commands.length > 0) stderr.write(`  ${name}...\n`);
  const failure = await failureOf(cwd, commands);
  clearInterval(ticker);
  show(failure ? `  failed\n${failure}\n` : '  done\n');
  return !failure;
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

/** Runs the commands in a folder, unless they have already succeeded for its present lock file. */
export async function install(name, folder, commands) {
  const isInstalled = existsSync(stampIn(folder)) && readFileSync(stampIn(folder), 'utf8') === lockHash(folder);
  if (isInstalled) return step(name, folder, []);
  if (!(await step(name, folder, commands))) return false;
  markInstalled(folder);
  return true;
}

function fail(message) {
  console.error(`farhand: ${message}`);
  process.exit(1);
}

export async function installAndBuild() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19))
    fail(`This is Node ${process.versions.node}. Install 20.19 or later.`);

  if (!(await install('Install', ROOT, [INSTALL])))
    fail('`npm ci` failed, as shown above. Check the network and retry.');

  if (!(await step('Build', ROOT, [['npm', 'run', 'build']]))) fail('The build failed. Fix the error above and retry.');
}
