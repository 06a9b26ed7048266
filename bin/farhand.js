#!/usr/bin/env node
import { existsSync } from 'node:fs';

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`farhand: This is Node ${process.versions.node}. Use 20.19 or later, as with \`nvm use --lts\`.`);
  process.exit(1);
}

const bundle = new URL('../apps/cli/dist/main.js', import.meta.url);
if (!existsSync(bundle)) {
  console.error(
    'farhand: This copy is not built. In a checkout, run `npm ci`. From git, install it with scripts allowed.',
  );
  process.exit(1);
}
await import(bundle.href);
