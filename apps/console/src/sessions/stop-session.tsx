import type { Session } from '@farhand/protocol';
import { Square } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { sessionPath } from '../api/queries.ts';
import { refresh } from '../api/query-client.ts';
import { request } from '../api/request.ts';
import { Button } from '../ui/button.tsx';
import { Confirm } from '../ui/confirm.tsx';
import { engineLabel, sessionName } from './session-words.ts';

export function StopSession({ session }: { session: Session }): ReactNode {
  const [asking, setAsking] = useState(false);
  if (session.state === 'ended') return null;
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
          title="Stop this session?"
          action="Stop session"
          run={() => request('POST', `${sessionPath(session.id)}/stop`).then(() => refresh('sessions'))}
          onClose={() => setAsking(false)}
        >
          This ends {engineLabel(session.engine)} in {session.repoName} on {session.runnerName}, and all that it
          started. Its timeline and last screen are kept.
        </Confirm>
      )}
    </>
  );
}
