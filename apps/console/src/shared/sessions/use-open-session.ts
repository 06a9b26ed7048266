import type { Session } from '@farhand/protocol';
import type { UseMutationResult } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { queryClient, refresh } from '../../api/query-client.ts';
import { useAction } from '../../ui/use-action.ts';
import { saveLastRepo } from './last-repo.ts';

/** Makes a call that answers with a session, and goes to its page. */
export function useOpenSession<Input = void>(
  open: (input: Input) => Promise<Session>,
  onOpened?: (input: Input) => void,
): UseMutationResult<Session, Error, Input> {
  const navigate = useNavigate();
  return useAction({
    mutationFn: open,
    onSettled: () => refresh('sessions'),
    onSuccess: (session, input) => {
      queryClient.setQueryData(['sessions', session.id], session);
      saveLastRepo(session.repoId);
      onOpened?.(input);
      // The button stays busy until the next page has loaded, so it cannot open a second session meanwhile.
      return navigate({ to: '/sessions/$sessionId', params: { sessionId: session.id } });
    },
  });
}
