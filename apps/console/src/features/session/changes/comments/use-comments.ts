import type { Session } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { watched } from '../../../../api/watched.ts';
import { useStore } from '../../../../lib/store.ts';
import { outgoingList } from '../../../../shared/composer/outgoing.ts';
import { adoptBrowserComments } from './browser-comments.ts';
import { CommentStore, type ShownComment } from './comment-store.ts';
import type { Edit } from './edits.ts';

/** Keeps the person's comments in this session's workspace up to date. One who may not drive has none. */
export function useComments(session: Session): [CommentStore, ShownComment[]] {
  const store = outgoingList<Edit, CommentStore>(
    `comment-edits:${session.workspaceId}`,
    (edits) => new CommentStore(edits),
  );
  store.sessionId = session.id;
  const enabled = session.access === 'drive';
  useQuery({
    queryKey: ['comments', session.id],
    // The store reads for itself, in turn with its own writes. The watched list only says when.
    queryFn: watched((api) =>
      Promise.all([api.list('GET /v1/sessions/{id}/comments', { id: session.id }), store.sync()]).then(() => null),
    ),
    enabled,
  });
  useQuery({
    queryKey: ['browser-comments', session.id],
    queryFn: () => adoptBrowserComments(session, store).then(() => null),
    staleTime: Infinity,
    refetchInterval: false,
    enabled,
  });
  const { all } = useStore(store);
  return [store, enabled ? all : []];
}
