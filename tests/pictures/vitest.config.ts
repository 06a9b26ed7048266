import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/pictures/make.ts'],
    globalSetup: ['tests/support/setup/build.ts', 'tests/support/setup/postgres.ts'],
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
