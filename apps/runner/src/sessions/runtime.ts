import { createHash, randomUUID } from 'node:crypto';
import { cpSync, existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { Failure } from '@farhand/protocol';
import { listFolder, replaceFile } from '../state/files.ts';
import { statePath } from '../state/layout.ts';

const BUNDLES = ['host.cjs', 'hook.cjs', 'tasks.cjs'];
const PTY_PARTS = ['package.json', 'lib', 'build/Release', `prebuilds/${process.platform}-${process.arch}`];
/** Engines remember a hook by its command, so the command is constant and the session says what it runs. */
const HOOK_SCRIPT = '#!/bin/sh\nexec "$FARHAND_HOOK_NODE" "$FARHAND_HOOK_SHIM" "$@"\n';

/**
 * Copies the host, the hook shim, the task tools and node-pty to a folder named after their content, and returns it.
 * Hosts run from there, so an upgrade cannot pull code from under one.
 */
export function installRuntime(home: string, runtimeDir: string): string {
  const missing = BUNDLES.map((name) => resolve(runtimeDir, name)).find((path) => !existsSync(path));
  if (missing) throw new Failure('unavailable', `${missing} is missing. Run \`npm run build\`, or reinstall Farhand.`);
  const ptyManifest = createRequire(import.meta.url).resolve('node-pty/package.json');

  const hash = createHash('sha256').update(`${process.platform}-${process.arch}`).update(readFileSync(ptyManifest));
  for (const name of BUNDLES) hash.update(readFileSync(join(runtimeDir, name)));
  const folder = join(statePath(home, 'runtime'), hash.digest('hex').slice(0, 16));

  replaceFile(statePath(home, 'hook'), HOOK_SCRIPT, 0o700);
  if (existsSync(folder)) return folder;
  const draft = `${folder}.${randomUUID()}.tmp`;
  for (const name of BUNDLES) cpSync(join(runtimeDir, name), join(draft, name));
  for (const part of PTY_PARTS) {
    const source = join(dirname(ptyManifest), part);
    if (existsSync(source)) cpSync(source, join(draft, 'node_modules/node-pty', part), { recursive: true });
  }
  renameSync(draft, folder);
  return folder;
}

export function removeRuntimesExcept(home: string, inUse: string[]): void {
  const root = statePath(home, 'runtime');
  for (const folder of listFolder(root).map((name) => join(root, name))) {
    if (!inUse.includes(folder)) rmSync(folder, { recursive: true, force: true });
  }
}
