import type { Session } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { failedWith } from '../../api/client.ts';
import { useLiveSessions } from '../../api/queries.ts';
import { useFresh } from '../../api/use-fresh.ts';
import { watched } from '../../api/watched.ts';
import type { StatusWords } from '../../ui/status.tsx';
import { sessionStatus } from './session-words.ts';

type Named = { session?: Session; status?: StatusWords; isGone?: boolean };

/** A session that a card names, as it stands now. The live ones come in one list, and any other is read until it has ended. */
export function useNamedSession(id: string): Named {
  const live = useLiveSessions();
  const listed = live.data?.find((each) => each.id === id);
  const own = useQuery<Session>({
    queryKey: ['named-session', id],
    queryFn: watched((api) => api.call('GET /v1/sessions/{id}', { id })),
    enabled: ({ state }) =>
      live.data !== undefined && !listed && state.data?.state !== 'ended' && !failedWith(state.error, 'not_found'),
  });
  const fresh = useFresh(listed ? live : own);
  if (!listed && failedWith(own.error, 'not_found')) return { isGone: true };
  const session = listed ?? own.data;
  return { session, status: session && sessionStatus(session, fresh) };
}
