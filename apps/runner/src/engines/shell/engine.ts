import type { Engine } from '../engine.ts';

export const shell: Engine = {
  name: 'shell',
  label: 'Shell',
  agent: false,
  installHint: 'Set SHELL to a shell that exists, and restart the runner.',
  program: (env) => env.SHELL || 'sh',
};
