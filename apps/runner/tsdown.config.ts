import { defineConfig } from 'tsdown';

const PROGRAMS = {
  host: 'src/host/drivers/pty/main.ts',
  'acp-host': 'src/host/drivers/acp/main.ts',
  adapters: 'src/engines/adapter-catalog.ts',
  hook: 'src/programs/hook.ts',
  tasks: 'src/programs/tasks.ts',
  check: 'src/programs/check.ts',
};

// Built apart, so that each is one file with no shared chunk.
export default defineConfig(
  Object.entries(PROGRAMS).map(([name, source]) => ({
    entry: { [name]: source },
    format: 'cjs' as const,
    platform: 'node' as const,
    target: 'node20',
    dts: false,
    // Each host holds its source in memory. Minified, that is 2 MB less.
    minify: name.endsWith('host') || name === 'adapters',
    // This leaves zod out of the hook, which an engine waits for.
    treeshake: { moduleSideEffects: name !== 'hook' },
    inputOptions: { resolve: { mainFields: ['main'] } },
    deps: {
      neverBundle: ['node-pty'],
      alwaysBundle: [/^@xterm\//, /^@farhand\//, /^zod/, /^@agentclientprotocol\//, 'json5'],
      onlyBundle: false as const,
    },
  })),
);
