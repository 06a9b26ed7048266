// Installs and builds a checkout. `--engines` adds the real agent CLIs.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { INSTALL, install, installAndBuild, ROOT } from './checkout.js';

await installAndBuild();

if (process.argv.includes('--engines')) {
  // Install scripts are off, and these two need their own to put their binaries in place.
  const scripts = ['@anthropic-ai/claude-code/install.cjs', 'opencode-ai/postinstall.mjs'];
  const placeBinaries = scripts.map((script) => [process.execPath, `node_modules/${script}`]);
  const folder = join(ROOT, 'tests/engines');
  if (!(await install('Agents', folder, [INSTALL, ...placeBinaries]))) {
    rmSync(join(folder, 'node_modules'), { recursive: true, force: true });
    console.error('The agent CLIs did not install, as shown above. The suites that need them will be skipped.');
  }
}
