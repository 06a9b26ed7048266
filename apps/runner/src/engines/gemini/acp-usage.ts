import { open } from 'node:fs/promises';
import type { EventBody } from '@farhand/protocol';
import type { FollowUsage } from '../../host/acp-adapter.ts';
import { ifPresent } from '../../transcripts/files.ts';
import { isObject, type Json, parseEntry } from '../../transcripts/json.ts';
import { readLines, START } from '../../transcripts/lines.ts';
import { chatsLike, findChat, geminiHomeOf } from './chats.ts';
import { geminiTranscript } from './transcript.ts';
import { findSubagents } from './transcript-subagents.ts';

type Cursor = { position: typeof START; state: object };

async function filesOf(chat: string | undefined): Promise<string[]> {
  const own = chat ? await chatsLike(chat) : [];
  const subagents = await Promise.all(own.map(findSubagents));
  return [...own, ...subagents.flat().map(({ file }) => file)];
}

async function* newEntries(path: string, cursor: Cursor): AsyncGenerator<Json> {
  const file = await ifPresent(open(path));
  if (!file) return;
  try {
    for (let more = true; more; ) {
      const batch = await readLines(file, cursor.position);
      [cursor.position, more] = [batch.position, batch.more];
      yield* batch.lines.map(({ text }) => parseEntry(text)).filter(isObject);
    }
  } finally {
    await file.close();
  }
}

/** Over ACP, Gemini reports nothing for a turn that fails or is interrupted. Its own chat file has every call. */
export const followUsage: FollowUsage = ({ cwd, env }, sessionId) => {
  const cursors = new Map<string, Cursor>();
  // A resume may write earlier replies again, in a new file.
  const given = new Set<string | undefined>();
  return async () => {
    const found: EventBody[] = [];
    for (const path of await filesOf(findChat(geminiHomeOf(cwd, env), cwd, sessionId))) {
      const cursor = cursors.get(path) ?? { position: START, state: {} };
      cursors.set(path, cursor);
      for await (const entry of newEntries(path, cursor)) {
        for (const { id, event } of geminiTranscript.read(entry, cursor.state, () => ({})) ?? []) {
          if (event.type !== 'usage' || given.has(id)) continue;
          given.add(id);
          found.push(event);
        }
      }
    }
    return found;
  };
};
