import type { Session } from '@farhand/protocol';
import { Link } from '@tanstack/react-router';
import { Sparkles, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { Age } from '../ui/age.tsx';
import { Status } from '../ui/status.tsx';
import { engineLabel, sessionName, sessionStatus, startedByWords } from './session-words.ts';
import { StopSession } from './stop-session.tsx';

export function SessionRow({ session, fresh }: { session: Session; fresh: boolean }): ReactNode {
  const { tone, label } = sessionStatus(session, fresh);
  return (
    <li className="row">
      {session.engine === 'shell' ? <SquareTerminal /> : <Sparkles />}
      <Link className="row-main row-link" to="/sessions/$sessionId" params={{ sessionId: session.id }}>
        <strong className="clip">{sessionName(session)}</strong>
        <span className="clip">
          {session.repoName} on {session.runnerName}
          {session.title && ` · ${engineLabel(session.engine)}`}
          {startedByWords(session)}
          {session.access === 'view' && ' · view only'}
        </span>
      </Link>
      <div className="session-state">
        <Status tone={tone}>{label}</Status>
        <Age at={session.endedAt ?? session.lastActiveAt} />
      </div>
      <div className="session-action">
        <StopSession session={session} />
      </div>
    </li>
  );
}
