import type { Session, StartSession } from '@farhand/protocol';
import { type UseMutationResult, useMutation } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { queryClient, refresh } from '../api/query-client.ts';
import { request } from '../api/request.ts';
import { startedHere } from './start-session.tsx';

type Body = StartSession | undefined;

/** Posts to a route that answers with a session, and goes to its page. */
export function useOpenSession(path: string, onOpened?: (body: Body) => void): UseMutationResult<Session, Error, Body> {
  const navigate = useNavigate();
  return useMutation({
    mutationFn: (body: Body) => request<Session>('POST', path, { body }),
    onSettled: () => refresh('sessions'),
    onSuccess: (session, body) => {
      queryClient.setQueryData(['sessions', session.id], session);
      startedHere.add(session.id);
      onOpened?.(body);
      void navigate({ to: '/sessions/$sessionId', params: { sessionId: session.id } });
    },
  });
}
