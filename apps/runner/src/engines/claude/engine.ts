import type { Engine } from '../engine.ts';

export const claude: Engine = {
  name: 'claude',
  label: 'Claude Code',
  agent: true,
  installHint: 'Install it with `npm install -g @anthropic-ai/claude-code`.',
  program: () => 'claude',
};
