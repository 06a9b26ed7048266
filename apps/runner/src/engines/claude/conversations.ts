import type { ConversationStore } from '../engine.ts';
import { isRunning } from './running.ts';
import { configDirOf } from './settings-files.ts';
import { listClaudeConversations } from './transcript-list.ts';
import { folderOfConversation } from './transcript-place.ts';

export const claudeConversations: ConversationStore = {
  async list(cwd, env, endedAt) {
    const configDir = configDirOf(cwd, env);
    const found = await listClaudeConversations(configDir, cwd);
    return found.map((conversation) => ({ ...conversation, running: isRunning(configDir, conversation, endedAt) }));
  },
  folderOf: (id, cwd, env) => folderOfConversation(configDirOf(cwd, env), cwd, id),
  resumeArgs: (id, fork) => ['--resume', id, ...(fork ? ['--fork-session'] : [])],
};
