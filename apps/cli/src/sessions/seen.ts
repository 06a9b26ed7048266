import type { Client } from '../client/client.ts';

/** What is printed to a terminal has been read by a person. What a script takes has not. */
export async function markSeen(client: Client, id: string): Promise<void> {
  if (!process.stdout.isTTY) return;
  await client.call('POST /v1/sessions/{id}/seen', { id }).catch((error: Error) => {
    console.error(`The session may still show as unread. ${error.message}`);
  });
}
