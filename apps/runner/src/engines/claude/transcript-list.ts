import { basename, join } from 'node:path';
import {
  type Conversation,
  describeConversation,
  folderMatcher,
  newestFirst,
} from '../../transcripts/conversations.ts';
import { filesIn, readHead } from '../../transcripts/files.ts';
import { asString, type Json } from '../../transcripts/json.ts';
import { claudeTranscript } from './transcript.ts';
import { folderMovedTo } from './transcript-place.ts';

const CONVERSATION_FILE = /^[0-9a-f-]{36}\.jsonl$/i;

function titleIn(tail: Json[]): string | undefined {
  const latest = (field: string): string | undefined => tail.map((entry) => asString(entry[field])).findLast(Boolean);
  return latest('customTitle') ?? latest('aiTitle');
}

/** Different paths share a project folder's name, so only the `cwd` inside a file says where it belongs. */
export async function listClaudeConversations(configDir: string, folder: string): Promise<Conversation[]> {
  const isFolder = await folderMatcher(folder);
  const found: (Conversation | undefined)[] = [];
  for (const project of await filesIn(join(configDir, 'projects'), /./)) {
    for (const file of await filesIn(project, CONVERSATION_FILE)) {
      const startedIn = await readHead(file, (entry) => entry.cwd);
      const cwd = isFolder(startedIn) && (folderMovedTo(file) ?? startedIn);
      if (!isFolder(cwd)) continue;
      found.push(await describeConversation({ id: basename(file, '.jsonl'), file, cwd }, claudeTranscript, titleIn));
    }
  }
  return newestFirst(found);
}
