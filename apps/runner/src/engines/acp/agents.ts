import type { AcpAgent } from './engine.ts';

/** As their makers document them. None has been run with Farhand. */
export const UNTESTED_AGENTS: AcpAgent[] = [
  { name: 'copilot', label: 'GitHub Copilot CLI', command: ['copilot', '--acp', '--stdio'] },
  { name: 'cursor', label: 'Cursor', command: ['agent', 'acp'] },
  { name: 'goose', label: 'Goose', command: ['goose', 'acp'] },
  { name: 'kimi', label: 'Kimi CLI', command: ['kimi', 'acp'] },
  { name: 'qwen', label: 'Qwen Code', command: ['qwen', '--acp'] },
];
