import { availableParallelism } from 'node:os';
import { defaultExclude, defineConfig } from 'vitest/config';

const BESIDE_SOURCE = '{apps,packages}/*/src/**/*.test.{ts,tsx}';
/** Tests beside the source that may use `createDatabase()`. */
const WITH_DATABASE = ['apps/api/src/**/*.test.ts', 'packages/db/src/**/*.test.ts'];
const POSTGRES = 'tests/support/setup/postgres.ts';

// A project's setup runs only if one of its files does, so a unit test waits for neither Postgres nor a build.
export default defineConfig({
  test: {
    testTimeout: 60_000,
    hookTimeout: 120_000,
    // No test may depend on another. The seed is fixed, so that a failure can be repeated.
    sequence: { shuffle: { tests: true }, seed: 2 },
    expect: { poll: { timeout: 30_000, interval: 120 } },
    // A whole-system file runs several processes of its own, and mostly waits on them.
    maxWorkers: Math.max(3, Math.floor(availableParallelism() / 2)),
    projects: [
      { name: 'unit', include: [BESIDE_SOURCE], exclude: [...defaultExclude, ...WITH_DATABASE] },
      { name: 'database', include: WITH_DATABASE, globalSetup: [POSTGRES] },
      {
        name: 'system',
        include: ['tests/**/*.test.ts'],
        globalSetup: ['tests/support/setup/build.ts', POSTGRES, 'tests/support/setup/shared-server.ts'],
        setupFiles: ['tests/support/setup/print-logs.ts'],
        // These files mock nothing, so a worker can load the helpers once for all of them.
        isolate: false,
      },
    ].map((test) => ({ extends: true, test })),
  },
});
