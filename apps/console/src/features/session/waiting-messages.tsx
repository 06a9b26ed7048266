import type { Session } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { watched } from '../../api/watched.ts';
import { WaitingMessage } from './lazy-parts.ts';

/** The messages that the server holds and has not yet delivered. */
export function WaitingMessages({ session }: { session: Session }): ReactNode {
  const sessionId = session.id;
  const { data } = useQuery({
    queryKey: ['sessions', sessionId, 'messages'],
    queryFn: watched((api) => api.list('GET /v1/sessions/{id}/messages', { id: sessionId })),
  });
  return data?.map((message) => <WaitingMessage key={message.id} session={session} message={message} />);
}
