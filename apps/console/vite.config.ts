import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  // The server may be mounted under a path, which it gives the page in `<base href>`.
  base: './',
  plugins: [react()],
  // The content security policy allows no `data:` assets.
  build: { assetsInlineLimit: 0, modulePreload: { polyfill: false } },
});
