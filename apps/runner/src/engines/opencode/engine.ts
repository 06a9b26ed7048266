import type { AgentHabits } from '../../host/acp-contract.ts';
import { acpEngine } from '../acp/engine.ts';
import type { Engine } from '../engine.ts';
import { MODES } from './modes.ts';

export const opencodeHabits: AgentHabits = { agentName: 'OpenCode', login: 'opencode auth login' };

export const opencode: Engine = acpEngine({
  name: 'opencode',
  label: 'OpenCode',
  command: ['opencode', 'acp'],
  installHint: 'Install it with `npm install -g opencode-ai`.',
  installFolders: ['.opencode/bin'],
  sessionVariables: /^OPENCODE(_PID|_CLIENT|_SERVER_(USERNAME|PASSWORD))?$/,
  offers: { resume: true, models: [], modes: [...MODES] },
  askingMode: MODES[0],
  hasAdapter: true,
});
