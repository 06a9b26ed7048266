import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';

/** Puts the list of this build's files at the top of the service worker, which so changes whenever they do. */
const serviceWorker: Plugin = {
  name: 'service-worker',
  enforce: 'post',
  generateBundle(_, bundle) {
    const assets = Object.keys(bundle).filter((name) => name.startsWith('assets/'));
    const id = createHash('sha256').update(assets.sort().join()).digest('hex').slice(0, 16);
    const build = JSON.stringify({ id, files: [...assets, 'icon.svg'] });
    const code = readFileSync(new URL('service-worker.js', import.meta.url), 'utf8');
    this.emitFile({ type: 'asset', fileName: 'service-worker.js', source: `const BUILD = ${build};\n${code}` });
  },
};

export default defineConfig({
  // The server may be mounted under a path, which it gives the page in `<base href>`.
  base: './',
  plugins: [react(), serviceWorker],
  // The content security policy allows no `data:` assets.
  build: { assetsInlineLimit: 0, modulePreload: { polyfill: false } },
});
