#!/usr/bin/env node
import { existsSync } from 'node:fs';

const bundle = new URL('../apps/cli/dist/main.js', import.meta.url);
if (!existsSync(bundle)) {
  console.error('farhand: This checkout is not built. Run `npm ci && npm run build` in it.');
  process.exit(1);
}
await import(bundle.href);
