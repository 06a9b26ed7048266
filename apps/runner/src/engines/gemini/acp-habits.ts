import type { AgentHabits } from '../../host/acp-contract.ts';
import { TASK_SERVER_NAME } from '../task-server.ts';

/** For `gemini --acp`, under whatever name it was added. */
export const geminiHabits: AgentHabits = {
  agentName: 'gemini-cli',
  forgetsInterrupted: true,
  ownUsage: 'geminiUsage',
  modeMessage: /^\[MODE_UPDATE\] (\w+)$/.source,
  replayNoise: /^<session_context>[\s\S]*|\[Function (?:Call|Response): [\w.-]+\]/.source,
  taskOption: `Allow all "${TASK_SERVER_NAME}" server tools for this session`,
};
