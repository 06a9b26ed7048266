import { randomUUID } from 'node:crypto';
import { appendFileSync, cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));
const PARTS = ['package.json', 'bin', 'apps/cli/dist', 'node_modules/node-pty'];
const UNNEEDED = /dist\/console|node-pty\/(deps|src|third_party|prebuilds\/win32)/;

/** Deletes what is installed in `dir`, and installs a build unlike any other. Returns its executable. */
export function installBuild(dir: string): string {
  rmSync(dir, { recursive: true, force: true });
  for (const part of PARTS) {
    cpSync(join(CHECKOUT, part), join(dir, part), { recursive: true, filter: (path) => !UNNEEDED.test(path) });
  }
  appendFileSync(join(dir, 'apps/cli/dist/runtime/host.cjs'), `\n// ${randomUUID()}\n`);
  return join(dir, 'bin/farhand.js');
}
