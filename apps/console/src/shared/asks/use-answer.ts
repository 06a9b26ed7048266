import { type Ask, type AskAnswer, mapStrings, maskSecrets } from '@farhand/protocol';
import { useState } from 'react';
import { client } from '../../api/client.ts';
import { queryClient } from '../../api/query-client.ts';
import { useAction } from '../../ui/use-action.ts';
import { forgetUnsent } from '../drafts/unsent-store.ts';

export type Answering = {
  /** Holds back what looks like a secret, until `confirm`. */
  give(answer: AskAnswer): void;
  looksLikeSecret: boolean;
  confirm(): void;
  dismissWarning(): void;
  busy: boolean;
  error: Error | null;
};

export const refreshAsks = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ['asks'] });

function holdsSecret(answer: AskAnswer): boolean {
  return JSON.stringify(mapStrings(answer, maskSecrets)) !== JSON.stringify(answer);
}

/** `onFailure` is called as each answer goes, with null, and again if it fails, even if the card has gone by then. */
export function useAnswer(ask: Ask, onFailure?: (error: Error | null) => void): Answering {
  const [suspect, setSuspect] = useState<AskAnswer>();
  const { mutate, isPending, isSuccess, error } = useAction({
    mutationFn: (body: AskAnswer) => client.call('POST /v1/asks/{id}/answer', { id: ask.id, body }),
    onMutate() {
      setSuspect(undefined);
      onFailure?.(null);
    },
    onSuccess: () => forgetUnsent(ask.id),
    onError: (failure) => onFailure?.(failure),
    onSettled: refreshAsks,
  });
  return {
    give: (answer) => (holdsSecret(answer) ? setSuspect(answer) : mutate(answer)),
    looksLikeSecret: suspect !== undefined,
    confirm: () => suspect && mutate(suspect),
    dismissWarning: () => setSuspect(undefined),
    // A dialog's ask closes only with the machine's next report.
    busy: isPending || isSuccess,
    error,
  };
}
