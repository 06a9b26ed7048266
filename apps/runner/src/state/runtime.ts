import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { Failure } from '@farhand/protocol';
import { ensureScript, ifPresent, isRunnable, listFolder, replaceFile } from '../os/files.ts';
import { NATIVE_TARGET } from '../os/platform.ts';
import { statePath } from './layout.ts';
import { DamagedFileFailure } from './read-settings.ts';
import { StableNode } from './stable-node.ts';

const BUNDLES = ['host.cjs', 'acp-host.cjs', 'adapters.cjs', 'hook.cjs', 'tasks.cjs', 'check.cjs'];
const PTY_FILE = /(?<!\.test)\.js$|\.node$|spawn-helper$/;
/** On macOS node-pty starts every program through this, and a package manager may have dropped its execute bit. */
const PTY_HELPER = 'spawn-helper';
/**
 * Engines remember a hook by its command, so the command is constant and the session says what it runs. The launcher
 * beside it is read into the same shell. If that finds no Node the code is still 0, which no engine takes as a veto.
 */
const HOOK_SCRIPT = `#!/bin/sh
trap 'exit 0' EXIT
set -- "\${FARHAND_HOOK_SHIM:?}" "$@"
. "\${0%/*}/node"
`;

/** The programs that the daemon starts, in a folder named after their content, so that an upgrade leaves them be. */
export interface Runtime {
  folder: string;
  node: StableNode;
  /** Copies each file that is missing or damaged. Call it before anything is started from the folder. */
  install(): void;
}

function digest(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

function digestOf(path: string): string | undefined {
  return ifPresent(() => digest(readFileSync(path)));
}

function ptyFiles(target: string): { name: string; source: string }[] {
  const root = dirname(createRequire(import.meta.url).resolve('node-pty/package.json'));
  const inFolder = (folder: string): string[] =>
    (ifPresent(() => readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })) ?? [])
      .filter((name) => PTY_FILE.test(name))
      .map((name) => join(folder, name));
  const folders = ['lib', 'build/Release', `prebuilds/${target}`];
  const names = ['package.json', ...folders.flatMap(inFolder).sort()];
  return names.map((name) => ({ name: join('node_modules/node-pty', name), source: join(root, name) }));
}

/** `runtimeDir` is the folder that the runner's build makes. This writes nothing. */
export function runtimeFor(home: string, runtimeDir: string, target: string = NATIVE_TARGET): Runtime {
  const bundles = BUNDLES.map((name) => ({ name, source: resolve(runtimeDir, name) }));
  const missing = bundles.find(({ source }) => !existsSync(source))?.source;
  if (missing) throw new Failure('unavailable', `${missing} is missing. Run \`npm run build\`, or reinstall Farhand.`);
  const files = [...bundles, ...ptyFiles(target)].map((file) => ({ ...file, hash: digestOf(file.source) }));
  const folder = join(statePath(home, 'runtime'), digest(files.map(({ hash }) => hash).join()).slice(0, 16));

  const node = new StableNode(home);

  function install(): void {
    node.install();
    ensureScript(statePath(home, 'hook'), HOOK_SCRIPT);
    for (const { name, source, hash } of files) {
      const path = join(folder, name);
      const isProgram = name.endsWith(PTY_HELPER);
      if (digestOf(path) === hash && (!isProgram || isRunnable(path))) continue;
      // Farhand has been upgraded under this daemon.
      if (digestOf(source) !== hash) throw new DamagedFileFailure({ path, remedy: 'Restart the runner to repair it.' });
      replaceFile(path, readFileSync(source), isProgram ? 0o700 : 0o600);
    }
  }
  return { folder, node, install };
}

export function removeRuntimesExcept(home: string, inUse: string[]): void {
  const root = statePath(home, 'runtime');
  for (const folder of listFolder(root).map((name) => join(root, name))) {
    if (!inUse.includes(folder)) rmSync(folder, { recursive: true, force: true });
  }
}
