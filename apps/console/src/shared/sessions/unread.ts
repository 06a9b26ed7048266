import type { Overview, Session } from '@farhand/protocol';
import { client } from '../../api/client.ts';

/** Those that are open come first. Whoever archived a session has finished with it. */
export function unreadOf({ open, shelves: { interrupted, pinned, ended } }: Overview): Session[] {
  return [...open, ...interrupted.items, ...pinned.items, ...ended.items].filter(({ unread }) => unread);
}

export async function nextUnread(currentId: string | undefined): Promise<Session | undefined> {
  return unreadOf(await client.call('GET /v1/overview')).find(({ id }) => id !== currentId);
}
