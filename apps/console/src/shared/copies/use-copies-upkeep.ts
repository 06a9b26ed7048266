import { useEffect, useRef } from 'react';
import { client, failedWith } from '../../api/client.ts';
import { useLiveSessions, useMe } from '../../api/queries.ts';
import { refresh } from '../../api/query-client.ts';
import { windowIdentity } from '../../api/window-identity.ts';
import { watchSaved } from '../../lib/storage.ts';
import { copiedIds, copiesOwner, forgetCopies, forgetCopy, OWNER_KEY, setCopiesOwner } from './copies.ts';
import { isRemembered } from './remembered-me.ts';

/** Copies follow what the server says of who is signed in. */
export function useCopiesOwner(): void {
  const query = useMe();
  const isAnswered = query.data !== undefined && !isRemembered(query);
  const me = query.data;
  useEffect(() => {
    if (!isAnswered) return;
    if (me) return setCopiesOwner(me);
    // A window that was left open as one person says nothing about the one who has signed in since.
    const [own, owner] = [windowIdentity().user, copiesOwner()?.user.id];
    if (!own || !owner || own === owner) forgetCopies();
  }, [me, isAnswered]);
  // Another window has signed in or out.
  useEffect(() => watchSaved(OWNER_KEY, () => copiesOwner()?.user.id === windowIdentity().user || refresh('me')), []);
}

/** Asks once about each copied session that is not among the live ones, or has left them, in case it is gone. */
export function useGoneCopies(): void {
  const live = useLiveSessions().data;
  const asked = useRef(new Set<string>()).current;
  useEffect(() => {
    if (!live) return;
    for (const id of copiedIds()) {
      if (live.some((session) => session.id === id)) asked.delete(id);
      else if (!asked.has(id) && copiesOwner()?.org.id === windowIdentity().org) {
        asked.add(id);
        client
          .call('GET /v1/sessions/{id}', { id })
          .catch((error: unknown) => (failedWith(error, 'not_found') ? forgetCopy(id) : asked.delete(id)));
      }
    }
  }, [live, asked]);
}
