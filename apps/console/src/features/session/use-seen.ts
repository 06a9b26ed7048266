import type { Session } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import { client } from '../../api/client.ts';
import { refresh } from '../../api/query-client.ts';
import { type Channel, tabSocket } from '../../api/tab-socket.ts';
import { useClock } from '../../lib/clock.ts';

/** While its tab is visible, marks a session's last turn as read. With `keepsAwake` it also keeps it from being reaped. */
export function useSeen({ id, unread, lastTurn }: Session, keepsAwake: boolean): void {
  // The clock also ticks when the tab is shown or hidden.
  const visible = useClock(() => document.visibilityState === 'visible');
  useQuery({
    queryKey: ['seen', id, unread && lastTurn?.id],
    async queryFn() {
      await client.call('POST /v1/sessions/{id}/seen', { id });
      refresh('sessions');
      return null;
    },
    enabled: visible && unread,
  });
  useEffect(() => {
    if (!visible || !keepsAwake) return;
    const channel: Channel = { request: () => ({ url: client.urlOf('GET /v1/sessions/{id}/seen/socket', { id }) }) };
    tabSocket.add(channel);
    return () => tabSocket.remove(channel);
  }, [id, visible, keepsAwake]);
}
