#!/usr/bin/env node
import { existsSync } from 'node:fs';

const bundle = new URL('../apps/cli/dist/main.js', import.meta.url);
if (!existsSync(bundle)) {
  console.error(
    'farhand: This copy is not built. In a checkout, run `npm ci`. From git, install it with scripts allowed.',
  );
  process.exit(1);
}
await import(bundle.href);
