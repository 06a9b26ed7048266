import type { Ask, Me } from '@farhand/protocol';
import { client, failedWith } from '../../api/client.ts';
import { savedKeys } from '../../lib/storage.ts';
import { forgetUnsent } from '../drafts/unsent-store.ts';
import { useDraft } from '../drafts/use-draft.ts';

/** The end of the key of any part of a half-written answer. */
const DRAFT_KEY = /:(?:asks\/|replies:)([\da-f-]{36})(?:\/\w+)?$/;

/** The name of the store that holds the replies to an ask's questions. */
export const repliesName = (askId: string): string => `replies:${askId}`;

/** A half-written answer's text, or another `part` of it. Every card of the ask shows the same. */
export function useAnswerDraft(askId: string, part?: 'option' | 'reason'): ReturnType<typeof useDraft> {
  return useDraft(part ? `asks/${askId}/${part}` : `asks/${askId}`);
}

/** A failure to find out keeps the draft. */
function isClosed(id: string): Promise<boolean> {
  return client.call('GET /v1/asks/{id}', { id }).then(
    ({ state }) => state !== 'open',
    (error: unknown) => failedWith(error, 'not_found'),
  );
}

/** For asks that closed with no card in sight. One that `open` lacks may be newer than that list, so the server is asked. */
export async function forgetClosedAnswers({ user, org }: Me, open: Ask[]): Promise<void> {
  const mine = savedKeys().filter((key) => key.includes(user.id) && key.includes(org.id));
  for (const id of new Set(mine.flatMap((key) => key.match(DRAFT_KEY)?.[1] ?? [])))
    if (!open.some((ask) => ask.id === id) && (await isClosed(id))) forgetUnsent(id);
}
