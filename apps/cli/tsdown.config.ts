import { cpSync } from 'node:fs';
import { defineConfig } from 'tsdown';
import { describeBuild } from './describe-build.ts';

/** What the bundle reads from its own folder at run time, and where each comes from. */
const BESIDE_BUNDLE = {
  console: '../console/dist',
  migrations: '../../packages/db/migrations',
  runtime: '../runner/dist',
};

export default defineConfig({
  entry: ['src/main.ts'],
  platform: 'node',
  target: 'node20.19',
  fixedExtension: false,
  shims: true,
  dts: false,
  report: false,
  // Every command would scan them as it starts.
  outputOptions: { comments: { jsdoc: false, annotation: false } },
  deps: { alwaysBundle: (id) => id !== 'node-pty', neverBundle: ['node-pty'], onlyBundle: false },
  hooks: {
    'build:done'(): void {
      for (const [name, source] of Object.entries(BESIDE_BUNDLE)) {
        cpSync(source, `dist/${name}`, { recursive: true });
      }
      describeBuild();
    },
  },
});
