import { queryClient } from '../../api/query-client.ts';
import { windowIdentity } from '../../api/window-identity.ts';
import { watchSaved } from '../../lib/storage.ts';
import { copiesOwner, OWNER_KEY, readCopy } from './copies.ts';

/** Older than any answer, so it is never fresh. */
const REMEMBERED_AT = 1;

/** Whether `me` comes from this browser's memory, and the server has yet to confirm it. */
export function isRemembered(me: { dataUpdatedAt: number } | undefined): boolean {
  return me?.dataUpdatedAt === REMEMBERED_AT;
}

/** Whether this window could be showing the copies' owner. It never takes its identity from them. */
export function windowMayShowCopies(): boolean {
  const [owner, { user, org }] = [copiesOwner(), windowIdentity()];
  return !!owner && (user ?? owner.user.id) === owner.user.id && (org ?? owner.org.id) === owner.org.id;
}

/** Lets the page be drawn before the server has said who is signed in, if there is a copy of this session to draw. */
export function rememberMe(sessionId: string): void {
  const me = copiesOwner();
  if (!me || !windowMayShowCopies() || !readCopy(me, sessionId)) return;
  queryClient.setQueryData(['me'], me, { updatedAt: REMEMBERED_AT });
  watchSaved(OWNER_KEY, () => {
    if (isRemembered(queryClient.getQueryState(['me'])) && !readCopy(me, sessionId))
      void queryClient.resetQueries({ queryKey: ['me'] });
  });
}
