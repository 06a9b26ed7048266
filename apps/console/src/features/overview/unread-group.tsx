import type { Session } from '@farhand/protocol';
import { CheckCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { useMe } from '../../api/queries.ts';
import { queryClient } from '../../api/query-client.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { useAction } from '../../ui/use-action.ts';
import { SessionGroup } from './session-group.tsx';
import type { Resuming } from './use-resume.ts';

type Props = { sessions: Session[]; fresh: boolean; resuming: Resuming };

export function UnreadGroup({ sessions, ...row }: Props): ReactNode {
  const markRead = useAction({
    async mutationFn(shown: Session[]) {
      for (const { id } of shown) await client.call('POST /v1/sessions/{id}/seen', { id });
    },
    onSettled: () => queryClient.invalidateQueries({ queryKey: ['sessions'] }),
  });
  const action = !useMe().data?.readOnly && (
    <Button look="quiet" icon={CheckCheck} disabled={markRead.isPending} onClick={() => markRead.mutate(sessions)}>
      Mark all read
    </Button>
  );
  return (
    <SessionGroup title="Unread" sessions={sessions} count={sessions.length} action={action} {...row}>
      <ErrorNote error={markRead.error} />
    </SessionGroup>
  );
}
