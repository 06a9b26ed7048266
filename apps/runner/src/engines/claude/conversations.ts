import type { ConversationStore } from '../engine.ts';
import { configDirOf } from './launch.ts';
import { isRunning } from './running.ts';
import { listClaudeConversations } from './transcript-list.ts';

export const claudeConversations: ConversationStore = {
  async list(cwd, env, endedAt) {
    const configDir = configDirOf(cwd, env);
    const found = await listClaudeConversations(configDir, cwd);
    return found.map((conversation) => ({ ...conversation, running: isRunning(configDir, conversation, endedAt) }));
  },
  resumeArgs: (id, fork) => ['--resume', id, ...(fork ? ['--fork-session'] : [])],
};
