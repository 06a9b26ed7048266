import type { PushChanges, Pushed } from '@farhand/protocol';
import type { UseMutationResult } from '@tanstack/react-query';
import { client } from '../../../api/client.ts';
import { queryClient, refresh } from '../../../api/query-client.ts';
import { WHILE_GIT_IS_BUSY } from '../../../shared/git/git-error.tsx';
import { useAction } from '../../../ui/use-action.ts';

export function usePush(
  sessionId: string,
  onDone: (words: string) => void,
): UseMutationResult<Pushed, Error, PushChanges> {
  return useAction({
    mutationFn: (body: PushChanges) => client.call('POST /v1/sessions/{id}/push', { id: sessionId, body }),
    ...WHILE_GIT_IS_BUSY,
    async onSettled(pushed) {
      refresh('pull-request', sessionId);
      await queryClient.invalidateQueries({ queryKey: ['diff', sessionId] });
      if (pushed) onDone(`Pushed ${pushed.branch} to ${pushed.remote}`);
    },
  });
}
