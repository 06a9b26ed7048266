import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { Failure } from '@farhand/protocol';
import { ifPresent, listFolder, replaceFile } from '../os/files.ts';
import { statePath } from './layout.ts';
import { DamagedFileFailure } from './read-settings.ts';

const BUNDLES = ['host.cjs', 'acp-host.cjs', 'adapters.cjs', 'hook.cjs', 'tasks.cjs', 'check.cjs'];
const PTY_FOLDERS = ['lib', 'build/Release', `prebuilds/${process.platform}-${process.arch}`];
const PTY_FILE = /(?<!\.test)\.js$|\.node$|spawn-helper$/;
/** Engines remember a hook by its command, so the command is constant and the session says what it runs. */
const HOOK_SCRIPT = '#!/bin/sh\nexec "$FARHAND_HOOK_NODE" "$FARHAND_HOOK_SHIM" "$@"\n';

/** The programs that the daemon starts, in a folder named after their content, so that an upgrade leaves them be. */
export interface Runtime {
  folder: string;
  /** Copies each file that is missing or damaged. Call it before anything is started from the folder. */
  install(): void;
}

function digest(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

function digestOf(path: string): string | undefined {
  return ifPresent(() => digest(readFileSync(path)));
}

function ptyFiles(): { name: string; source: string }[] {
  const root = dirname(createRequire(import.meta.url).resolve('node-pty/package.json'));
  const inFolder = (folder: string): string[] =>
    (ifPresent(() => readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })) ?? [])
      .filter((name) => PTY_FILE.test(name))
      .map((name) => join(folder, name));
  const names = ['package.json', ...PTY_FOLDERS.flatMap(inFolder).sort()];
  return names.map((name) => ({ name: join('node_modules/node-pty', name), source: join(root, name) }));
}

/** `runtimeDir` is the folder that the runner's build makes. This writes nothing. */
export function runtimeFor(home: string, runtimeDir: string): Runtime {
  const bundles = BUNDLES.map((name) => ({ name, source: resolve(runtimeDir, name) }));
  const missing = bundles.find(({ source }) => !existsSync(source))?.source;
  if (missing) throw new Failure('unavailable', `${missing} is missing. Run \`npm run build\`, or reinstall Farhand.`);
  const files = [...bundles, ...ptyFiles()].map((file) => ({ ...file, hash: digestOf(file.source) }));
  const folder = join(statePath(home, 'runtime'), digest(files.map(({ hash }) => hash).join()).slice(0, 16));

  function install(): void {
    const hook = statePath(home, 'hook');
    if (digestOf(hook) !== digest(HOOK_SCRIPT)) replaceFile(hook, HOOK_SCRIPT, 0o700);
    for (const { name, source, hash } of files) {
      const path = join(folder, name);
      if (digestOf(path) === hash) continue;
      // Farhand has been upgraded under this daemon.
      if (digestOf(source) !== hash) throw new DamagedFileFailure({ path, remedy: 'Restart the runner to repair it.' });
      replaceFile(path, readFileSync(source), statSync(source).mode & 0o700);
    }
  }
  return { folder, install };
}

export function removeRuntimesExcept(home: string, inUse: string[]): void {
  const root = statePath(home, 'runtime');
  for (const folder of listFolder(root).map((name) => join(root, name))) {
    if (!inUse.includes(folder)) rmSync(folder, { recursive: true, force: true });
  }
}
