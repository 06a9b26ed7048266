import type { Session } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { client } from '../../api/client.ts';
import { POLL_INTERVAL_MS, refresh } from '../../api/query-client.ts';
import { useClock } from '../../lib/clock.ts';

const SEEN_INTERVAL_MS = 60_000;

/** While its tab is visible, marks a session's last turn as read. With `keepsAwake` it also keeps it from being reaped. */
export function useSeen({ id, unread, lastTurn }: Session, keepsAwake: boolean): void {
  // The clock also ticks when the tab is shown or hidden.
  const visible = useClock(() => document.visibilityState === 'visible');
  useQuery({
    queryKey: ['seen', id, unread && lastTurn?.id],
    async queryFn() {
      await client.call('POST /v1/sessions/{id}/seen', { id });
      if (unread) refresh('sessions');
      return null;
    },
    refetchInterval: unread ? POLL_INTERVAL_MS : SEEN_INTERVAL_MS,
    enabled: visible && (unread || keepsAwake),
  });
}
