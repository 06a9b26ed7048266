// Takes a fresh clone to a built one, and is quick when there is nothing to do. It runs before any
// dependency is installed, so it uses Node's own modules only. `--engines` adds the real agent CLIs.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const STEP_DEADLINE_MS = 15 * 60_000;
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
// Dev and optional packages are needed whatever NODE_ENV says: they hold the build tools and their binaries.
const INSTALL = ['npm', 'ci', '--include=dev', '--include=optional'];

/** Runs a command, and shows its output only if it fails. */
function succeeds(cwd, [command, ...args]) {
  const options = { cwd, encoding: 'utf8', timeout: STEP_DEADLINE_MS, maxBuffer: MAX_OUTPUT_BYTES };
  const { status, stdout, stderr, error } = spawnSync(command, args, options);
  if (status !== 0) console.error(error?.message ?? `${stdout}${stderr}`.trimEnd());
  return status === 0;
}

/** Runs the steps in a folder, unless they have already succeeded for its present lock file. */
function install(what, folder, steps) {
  const stamp = join(folder, 'node_modules/.farhand-installed');
  const lock = createHash('sha256')
    .update(readFileSync(join(folder, 'package-lock.json')))
    .digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === lock) return true;
  console.error(`Installing ${what}...`);
  if (!steps.every((step) => succeeds(folder, step))) return false;
  writeFileSync(stamp, lock);
  return true;
}

function fail(message) {
  console.error(`farhand: ${message}`);
  process.exit(1);
}

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) fail(`This is Node ${process.versions.node}. Install 20.19 or later.`);

if (!install('dependencies', ROOT, [INSTALL])) fail('`npm ci` failed, as shown above. Check the network and retry.');

if (!existsSync(join(ROOT, 'apps/cli/dist'))) console.error('Building...');
if (!succeeds(ROOT, ['npm', 'run', 'build'])) fail('The build failed. Fix the error above and retry.');

if (process.argv.includes('--engines')) {
  // Install scripts are off, and Claude Code needs its own to put its binary in place.
  const placeClaude = [process.execPath, 'node_modules/@anthropic-ai/claude-code/install.cjs'];
  const folder = join(ROOT, 'tests/engines');
  if (!install('the agent CLIs for the engine tests', folder, [INSTALL, placeClaude])) {
    rmSync(join(folder, 'node_modules'), { recursive: true, force: true });
    console.error('The agent CLIs did not install, as shown above. The suites that need them will be skipped.');
  }
}
