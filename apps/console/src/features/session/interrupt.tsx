import type { Session } from '@farhand/protocol';
import { Pause } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { refresh } from '../../api/query-client.ts';
import { Button } from '../../ui/button.tsx';
import { useAction } from '../../ui/use-action.ts';

const mayBeBusy = ({ activity, hold }: Session): boolean => activity === 'working' || (activity === 'unknown' && !hold);

/** Ends what the session is doing, and leaves it running. */
export function Interrupt({ session }: { session: Session }): ReactNode {
  const press = useAction({
    mutationFn: () => client.call('POST /v1/sessions/{id}/interrupt', { id: session.id }),
    onSettled: () => refresh('sessions'),
  });
  if (session.state !== 'live' || session.connectivity !== 'online' || !mayBeBusy(session)) return null;
  return (
    <span className="interrupt stop">
      {press.error && (
        <small role="alert" data-tone="bad">
          {press.error.message}
        </small>
      )}
      <Button
        icon={Pause}
        aria-label="Interrupt"
        title={session.supports.interrupt ? 'Interrupt the turn' : 'Press Ctrl-C in the terminal'}
        disabled={press.isPending}
        onClick={() => press.mutate()}
      >
        <span className="wide-only">Interrupt</span>
      </Button>
    </span>
  );
}
