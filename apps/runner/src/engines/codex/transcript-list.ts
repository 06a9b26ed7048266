import { join } from 'node:path';
import {
  type Conversation,
  describeConversation,
  folderMatcher,
  newestFirst,
} from '../../transcripts/conversations.ts';
import { readTail } from '../../transcripts/files.ts';
import { asId, asObject, asString } from '../../transcripts/json.ts';
import { codexTranscript } from './transcript.ts';
import { readSessionMeta, rolloutsIn } from './transcript-history.ts';

/** The conversations that were started in a folder or under it, leaving out subagents' and archived ones. */
export async function listCodexConversations(codexHome: string, folder: string): Promise<Conversation[]> {
  const isFolder = await folderMatcher(folder);
  const index = await readTail(join(codexHome, 'session_index.jsonl'));
  const names = new Map(index?.entries.map((entry) => [entry.id, asString(entry.thread_name)]));

  const found: (Conversation | undefined)[] = [];
  for (const file of await rolloutsIn(join(codexHome, 'sessions'))) {
    const meta = await readSessionMeta(file);
    const id = asId(meta?.id);
    const cwd = meta?.cwd;
    if (!id || !isFolder(cwd) || 'subagent' in asObject(meta?.source)) continue;
    found.push(await describeConversation({ id, file, cwd }, codexTranscript, () => names.get(id)));
  }
  return newestFirst(found);
}
