import type { ConversationStore } from '../engine.ts';
import { configDirOf } from './launch.ts';
import { mayBeOpenElsewhere } from './process-file.ts';
import { listClaudeConversations } from './transcript-list.ts';

export const claudeConversations: ConversationStore = {
  async list(cwd, env) {
    const configDir = configDirOf(cwd, env);
    const found = await listClaudeConversations(configDir, cwd);
    return found.map((conversation) => ({ ...conversation, running: mayBeOpenElsewhere(configDir, conversation.id) }));
  },
  resumeArgs: (id, fork) => ['--resume', id, ...(fork ? ['--fork-session'] : [])],
};
