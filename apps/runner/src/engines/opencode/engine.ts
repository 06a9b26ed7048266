import type { AgentHabits } from '../../host/acp-contract.ts';
import { acpEngine } from '../acp/engine.ts';
import type { Engine } from '../engine.ts';

export const opencodeHabits: AgentHabits = { agentName: 'OpenCode', login: 'opencode auth login' };

export const opencode: Engine = acpEngine({
  name: 'opencode',
  label: 'OpenCode',
  command: ['opencode', 'acp'],
  installHint: 'Install it with `npm install -g opencode-ai`.',
  installFolders: ['.opencode/bin'],
  offers: { resume: true, models: [], modes: ['build', 'plan'] },
  askingMode: 'build',
  env: () => ({ OPENCODE_PERMISSION: JSON.stringify({ bash: 'ask', edit: 'ask' }) }),
});
