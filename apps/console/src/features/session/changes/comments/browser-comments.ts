import type { CommentedLine, Session } from '@farhand/protocol';
import { client, failedWith } from '../../../../api/client.ts';
import { savedKeys } from '../../../../lib/storage.ts';
import { unsentStore } from '../../../../shared/drafts/unsent-store.ts';
import { quote } from './anchor.ts';
import type { CommentStore } from './comment-store.ts';

/** A comment as the releases that kept them only in the browser stored it, under its session's id. */
type BrowserComment = { id: string; path: string; line: CommentedLine; text: string; editing: boolean };

async function isInWorkspace(id: string, session: Session): Promise<boolean> {
  if (id === session.id) return true;
  try {
    return (await client.call('GET /v1/sessions/{id}', { id })).workspaceId === session.workspaceId;
  } catch (error) {
    if (failedWith(error, 'not_found')) return false;
    throw error;
  }
}

/** Moves such comments into the store, from every session of this one's workspace. */
export async function adoptBrowserComments(session: Session, store: CommentStore): Promise<void> {
  const sessionIds = savedKeys().flatMap((key) => /(?:^|:)comments:([\da-f-]{36})$/.exec(key)?.[1] ?? []);
  for (const sessionId of new Set([session.id, ...sessionIds])) {
    if (!(await isInWorkspace(sessionId, session))) continue;
    const kept = unsentStore<BrowserComment[]>(`comments:${sessionId}`, []);
    for (const { id, path, line, text, editing } of kept.get())
      store.change(id, { path, line: { ...line, text: quote(line.text) }, text, draft: editing ? text : null });
    kept.clear();
  }
}
