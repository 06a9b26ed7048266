import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import manifest from '../../../package.json' with { type: 'json' };

/** Every chunk of the bundle is in one folder, and the build puts these beside them. */
function besideBundle(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}

export const VERSION: string = manifest.version;
export const ENTRY_FILE = besideBundle('main.js');
export const CONSOLE_DIR = besideBundle('console');
export const MIGRATIONS_DIR = besideBundle('migrations');
export const RUNTIME_DIR = besideBundle('runtime');
export const PACKAGE_ROOT = resolve(besideBundle('../../..'));
