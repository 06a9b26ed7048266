import type { Session } from '@farhand/protocol';
import { useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { queryClient } from '../../api/query-client.ts';
import { forgetCopy } from '../../shared/copies/copies.ts';
import { forgetUnsent } from '../../shared/drafts/unsent-store.ts';
import { Confirm } from '../../ui/confirm.tsx';

export function DeleteSession({ session, onClose }: { session: Session; onClose(): void }): ReactNode {
  const navigate = useNavigate();

  async function remove(): Promise<void> {
    await client.call('DELETE /v1/sessions/{id}', { id: session.id });
    forgetUnsent(session.id);
    forgetCopy(session.id);
    await navigate({ to: '/sessions', replace: true });
    await queryClient.resetQueries({ queryKey: ['sessions'] });
  }

  return (
    <Confirm title="Delete this session?" action="Delete session" run={remove} onClose={onClose}>
      {session.state !== 'ended' && 'It is stopped first. '}Its timeline, messages and last screen leave the server for
      good. Files on {session.runnerName} are not touched.
    </Confirm>
  );
}
