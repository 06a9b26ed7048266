import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync, mkdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { Failure } from '@farhand/protocol';
import { hasCode, PLATFORM } from '@farhand/runner/state';
import { COMMAND_FILE } from '../package/contents.ts';

const NPM_DEADLINE_MS = 30_000;

/** Where a copy is, and the link that makes it the `farhand` command. */
export type Place = { root: string; link: string };

/** A checkout, the one behind an `npm link` and the container image are not. */
export function isInstalledCopy(root: string): boolean {
  return basename(root) === 'farhand' && basename(dirname(root)) === 'node_modules';
}

/** Whether this user can write in a folder, or can make it. */
function canWrite(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK | constants.X_OK);
    return true;
  } catch (error) {
    return hasCode(error, 'ENOENT') && canWrite(dirname(folder));
  }
}

export function canReplace(root: string): boolean {
  return canWrite(dirname(root)) && canWrite(root);
}

function foldersOnPath(): string[] {
  return (process.env.PATH ?? '').split(delimiter).flatMap((folder) => (isAbsolute(folder) ? resolve(folder) : []));
}

/** What `farhand` runs in the person's shell. */
export function commandOnPath(): Place | undefined {
  const link = foldersOnPath()
    .map((folder) => join(folder, 'farhand'))
    .find((file) => existsSync(file));
  return link ? { link, root: resolve(realpathSync(link), '../..') } : undefined;
}

/** As `npm install --global --prefix` lays it out, so that npm can list and remove it. */
function under(prefix: string): Place {
  return { root: join(prefix, 'lib/node_modules/farhand'), link: join(prefix, 'bin/farhand') };
}

/** An `npm link` stays as it is. */
function isUsable({ root, link }: Place): boolean {
  return canReplace(root) && canWrite(dirname(link)) && (!existsSync(root) || isInstalledCopy(realpathSync(root)));
}

/** Where to install without sudo, and if possible where the shell will find it. */
export function choosePlace(): Place {
  const present = commandOnPath();
  if (present && isInstalledCopy(present.root) && canReplace(present.root)) return present;
  const isOnPath = ({ link }: Place): boolean => foldersOnPath().includes(dirname(link));
  // It comes before npm's prefix, which under nvm changes with the version of Node.
  const own = under(join(homedir(), '.local'));
  if (isOnPath(own) && isUsable(own)) return own;
  const prefix = spawnSync('npm', ['prefix', '--global'], {
    encoding: 'utf8',
    timeout: NPM_DEADLINE_MS,
  }).stdout?.trim();
  if (prefix && isOnPath(under(prefix)) && isUsable(under(prefix))) return under(prefix);
  if (isUsable(own)) return own;
  const cause = `Cannot install in ${own.root}: it, or ${dirname(own.link)}, is read-only or a link to a checkout.`;
  throw new Failure('forbidden', `${cause} Make both your own folders, and paste the line again.`);
}

export function linkCommand({ root, link }: Place): void {
  const command = realpathSync(join(root, COMMAND_FILE));
  if (existsSync(link) && realpathSync(link) === command) return;
  mkdirSync(dirname(link), { recursive: true });
  rmSync(link, { force: true });
  symlinkSync(relative(realpathSync(dirname(link)), command), link);
}

/** What to do if the person's shell would not run this copy. Their own files are left to them. */
export function pathAdvice({ root, link }: Place): string | undefined {
  const found = commandOnPath();
  if (found?.root === realpathSync(root)) return undefined;
  const cause = found ? `Your PATH has another copy first, ${found.link}.` : `${dirname(link)} is not on your PATH.`;
  const own = dirname(link) === join(homedir(), '.local/bin');
  if (!own) return `${cause} Remove that one, or run this one as ${link}.`;
  const shell = basename(process.env.SHELL ?? '');
  const profile = { zsh: '.zshrc', bash: PLATFORM.bashProfile }[shell] ?? '.profile';
  const command =
    shell === 'fish'
      ? 'fish_add_path --move ~/.local/bin'
      : `echo 'export PATH="$HOME/.local/bin:$PATH"' >> ~/${profile}; export PATH="$HOME/.local/bin:$PATH"`;
  return `${cause} To use \`farhand\` by its name, run:\n  ${command}`;
}
