import type { Session } from '@farhand/protocol';
import { useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { queryClient } from '../../api/query-client.ts';
import { forgetUnsent } from '../../shared/drafts/unsent-store.ts';
import { useIsMe, useMayStop } from '../../shared/people/access.ts';
import { ConfirmButton } from '../../ui/confirm-button.tsx';

export function DeleteSession({ session }: { session: Session }): ReactNode {
  const navigate = useNavigate();
  const [isMine, mayStop] = [useIsMe(session.ownerId), useMayStop(session)];
  if (!isMine || !mayStop) return null;

  async function remove(): Promise<void> {
    await client.call('DELETE /v1/sessions/{id}', { id: session.id });
    forgetUnsent(session.id);
    await navigate({ to: '/sessions', replace: true });
    await queryClient.resetQueries({ queryKey: ['sessions'] });
  }

  return (
    <ConfirmButton label="Delete this session" action="Delete session" run={remove}>
      {session.state !== 'ended' && 'It is stopped first. '}Its timeline, messages and last screen leave the server for
      good. Files on {session.runnerName} are not touched.
    </ConfirmButton>
  );
}
