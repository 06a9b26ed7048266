import type { Session } from '@farhand/protocol';
import { Square } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { refresh } from '../../api/query-client.ts';
import { Button } from '../../ui/button.tsx';
import { lazyComponent } from '../../ui/lazy-component.tsx';
import { useMayStop } from '../people/access.ts';
import { sessionName, stopWords } from './session-words.ts';

const Confirm = lazyComponent(async () => (await import('../../ui/confirm.tsx')).Confirm);

export function StopSession({ session }: { session: Session }): ReactNode {
  const [asking, setAsking] = useState(false);
  if (!useMayStop(session) || session.state === 'ended') return null;
  return (
    <>
      <Button
        look="quiet"
        className="button stop"
        aria-label={`Stop ${sessionName(session)}`}
        icon={Square}
        onClick={() => setAsking(true)}
      >
        <span className="wide-only">Stop</span>
      </Button>
      {asking && (
        <Confirm
          {...stopWords(session)}
          run={() => client.call('POST /v1/sessions/{id}/stop', { id: session.id }).then(() => refresh('sessions'))}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
