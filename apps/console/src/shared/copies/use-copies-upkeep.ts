import { useQueries } from '@tanstack/react-query';
import { useEffect, useSyncExternalStore } from 'react';
import { failedWith } from '../../api/client.ts';
import { useLiveSessions, useMe } from '../../api/queries.ts';
import { refresh } from '../../api/query-client.ts';
import { windowIdentity } from '../../api/window-identity.ts';
import { watchSaved } from '../../lib/storage.ts';
import { sessionQuery } from '../sessions/session-query.ts';
import { copiedIds, copiesOwner, forgetCopies, forgetCopy, OWNER_KEY, setCopiesOwner, watchCopies } from './copies.ts';
import { isRemembered, windowMayShowCopies } from './remembered-me.ts';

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

/** Watches each copied session that is not among the live ones, so that the server says when it is gone. */
export function useGoneCopies(): void {
  const live = useLiveSessions().data;
  const copied = useSyncExternalStore(watchCopies, () => copiedIds().sort().join(' '));
  // Another window's copies may be of another person or org, and the server would deny them to this one.
  const ids = live && copied && windowMayShowCopies() ? copied.split(' ') : [];
  const others = ids.filter((id) => !live?.some((session) => session.id === id));
  const gone = useQueries({
    queries: others.map(sessionQuery),
    combine: (results) => others.filter((_, index) => failedWith(results[index]?.error, 'not_found')),
  });
  useEffect(() => gone.forEach(forgetCopy), [gone]);
}
