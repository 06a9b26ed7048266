import type { Session } from '@farhand/protocol';
import { Pause } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { refresh } from '../../api/query-client.ts';
import { pressKey } from '../../shared/terminal/press-key.ts';
import { Button } from '../../ui/button.tsx';
import { useAction } from '../../ui/use-action.ts';

/** At a dialog the key would be an answer, and at some it quits the agent. */
const mayBeBusy = ({ activity, hold }: Session): boolean => activity === 'working' || (activity === 'unknown' && !hold);

/** Ends what the session is doing, and leaves it running. */
export function Interrupt({ session }: { session: Session }): ReactNode {
  const [name, key] = session.supports.interrupt ? ['Esc', '\x1b'] : ['Ctrl-C', '\x03'];
  const press = useAction({
    async mutationFn() {
      // The page may be seconds behind.
      const { id } = session;
      if (mayBeBusy(await client.call('GET /v1/sessions/{id}', { id }))) await pressKey(id, key);
    },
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
        title={`Press ${name} in the terminal`}
        disabled={press.isPending}
        onClick={() => press.mutate()}
      >
        <span className="wide-only">Interrupt</span>
      </Button>
    </span>
  );
}
