import { queryClient } from '../api/query-client.ts';
import { pruneCopies } from '../shared/copies/copies.ts';
import { rememberMe } from '../shared/copies/remembered-me.ts';
import { sessionQuery } from '../shared/sessions/session-query.ts';
import { readAhead } from '../shared/timeline/timeline.ts';

/** Before the first paint. A session's page asks for all that it shows at once, and is drawn from its copy meanwhile. */
export function takeHeadStart(): void {
  pruneCopies();
  const path = location.pathname.slice(new URL(document.baseURI).pathname.length);
  const id = /^sessions\/([\da-f-]{36})\/?$/i.exec(path)?.[1];
  if (!id) return;
  rememberMe(id);
  readAhead({ kind: 'sessions', id });
  void queryClient.prefetchQuery(sessionQuery(id));
}
