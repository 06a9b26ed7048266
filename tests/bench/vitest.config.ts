import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: [
      'tests/bench/{checkpoint,cli,page,overview,search}.ts',
      'tests/bench/{console,terminal,server,streams}/*.bench.ts',
    ],
    fileParallelism: false,
    // Servers are measured with the sweep that they have by default.
    env: { FARHAND_TEST_SWEEP_SECONDS: '60' },
    globalSetup: ['tests/support/setup/build.ts', 'tests/support/setup/postgres.ts'],
    reporters: ['verbose'],
    testTimeout: 600_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 120_000, interval: 200 } },
  },
});
