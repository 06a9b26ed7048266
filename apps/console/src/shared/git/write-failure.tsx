import { Unreachable } from '@farhand/client';
import { MAY_BE_DONE } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { failedWith } from '../../api/client.ts';
import { watched } from '../../api/watched.ts';
import { Callout } from '../../ui/callout.tsx';
import { GitError } from './git-error.tsx';

type Props = { sessionId: string; write: { error: Error | null; submittedAt: number } };

const saysMayBeDone = (error: Error | null): boolean => error?.message.includes(MAY_BE_DONE) ?? false;

/** The error, until the machine that it calls offline is back. */
function useWhileOffline({ sessionId, write: { error, submittedAt } }: Props): Error | null {
  const { data } = useQuery({
    queryKey: ['machine-is-back', sessionId, submittedAt],
    queryFn: watched((api) => api.call('GET /v1/sessions/{id}', { id: sessionId })),
    enabled: failedWith(error, 'runner_offline'),
  });
  return data?.connectivity === 'online' ? null : error;
}

/** True from a try whose answer was lost, until the machine itself refuses a later one. */
function useMayBeDone(error: Error | null): boolean {
  const [wasLost, setWasLost] = useState(false);
  const isLost = !failedWith(error, 'conflict') && (wasLost || error instanceof Unreachable || saysMayBeDone(error));
  if (isLost !== wasLost) setWasLost(isLost);
  return isLost;
}

/** Why a write to the workspace failed, and whether an earlier try may have done it all the same. */
export function WriteFailure(props: Props): ReactNode {
  const failure = useWhileOffline(props);
  const mayBeDone = useMayBeDone(props.write.error);
  return (
    <>
      <GitError error={failure} />
      {mayBeDone && !saysMayBeDone(failure) && (
        <Callout tone="warn" role="status">
          <p>No answer came from the machine. {MAY_BE_DONE} Trying again does nothing twice.</p>
        </Callout>
      )}
    </>
  );
}
