import type { Session } from '@farhand/protocol';
import { Square } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { client } from '../api/client.ts';
import { refresh } from '../api/query-client.ts';
import { useMayStop } from '../sharing/access.ts';
import { Button } from '../ui/button.tsx';
import { engineLabel, sessionName } from './session-words.ts';

const Confirm = lazy(async () => ({ default: (await import('../ui/confirm.tsx')).Confirm }));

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
      <Suspense>
        {asking && (
          <Confirm
            title={session.watching ? 'Stop watching?' : 'Stop this session?'}
            action={session.watching ? 'Stop watching' : 'Stop session'}
            run={() => client.call('POST /v1/sessions/{id}/stop', { id: session.id }).then(() => refresh('sessions'))}
            onClose={() => setAsking(false)}
          >
            {session.watching
              ? 'The conversation itself is not touched, and the timeline so far is kept.'
              : `This ends ${engineLabel(session.engine)} in ${session.repoName} on ${session.runnerName}, and all that it started. Its timeline and last screen are kept.`}
          </Confirm>
        )}
      </Suspense>
    </>
  );
}
