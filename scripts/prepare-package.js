// npm's `prepare`. It runs after `npm ci`, before `npm pack`, and twice for an install from a git URL: in an inner
// `npm install` in a temporary clone, and then before that clone is packed.
import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { installAndBuild, markInstalled, ROOT } from './checkout.js';

const { env } = process;
const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global';
const isInnerInstall = Boolean(env._PACOTE_NO_PREPARE_);

/**
 * The inner install inherits `--global`, and links the clone to where the package is about to be unpacked. That
 * package would then go with the clone. Its dependencies would too, but having a `bundleDependencies` entry makes npm
 * unpack it before them.
 */
function undoGlobalLink() {
  const target = join(env.npm_config_global_prefix, 'lib/node_modules', env.npm_package_name);
  if (!lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink() || realpathSync(target) !== ROOT) return;
  unlinkSync(target);
  mkdirSync(target);
}

async function build() {
  const justInstalled = !isGlobal && env.npm_config_local_prefix === ROOT && /^(ci|install)$/.test(env.npm_command);
  if (justInstalled && existsSync(join(ROOT, 'node_modules/.bin/turbo'))) markInstalled(ROOT);
  // A build from the cache is laid over whatever is there, and leftovers must not be shipped.
  if (/^(pack|publish)$/.test(env.npm_command)) rmSync(join(ROOT, 'apps/cli/dist'), { recursive: true, force: true });
  // These were meant for the command that is running this one.
  for (const name of ['global', 'location', 'prefix', 'dry_run', 'allow_scripts']) delete env[`npm_config_${name}`];
  await installAndBuild();
}

if (isInnerInstall && isGlobal) undoGlobalLink();
// npm 10 runs `prepare` for a pack even when it is told to run no scripts.
else if (env.npm_config_ignore_scripts !== 'true') await build();
