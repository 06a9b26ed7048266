import type { Session } from '@farhand/protocol';
import { Link } from '@tanstack/react-router';
import { GitBranch, Pin, Play, Sparkles, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useReopenOptions } from '../../shared/sessions/abilities.ts';
import { SessionMenu } from '../../shared/sessions/session-menu.tsx';
import { sessionName, sessionStatus, startedByWords } from '../../shared/sessions/session-words.ts';
import { StopSession } from '../../shared/sessions/stop-session.tsx';
import { UnreadMark } from '../../shared/sessions/unread-mark.tsx';
import { Age } from '../../ui/age.tsx';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Status } from '../../ui/status.tsx';
import { SessionWork } from './session-work.tsx';
import type { Resuming } from './use-resume.ts';

type Props = { session: Session; fresh: boolean; resuming: Resuming };

export function SessionRow({ session, fresh, resuming }: Props): ReactNode {
  const state = resuming.states[session.id];
  const { tone, label } =
    state === 'pending' ? ({ tone: 'busy', label: 'Resuming' } as const) : sessionStatus(session, fresh);
  const { mayResume } = useReopenOptions(session);
  // A session that has ended, or whose machine is away, has another status than its failure.
  const failure = (tone === 'bad' || session.unread) && session.lastTurn?.error?.text;
  const lastLine = failure || (session.endReason === 'launch_failed' ? session.endDetail : session.lastLine);
  return (
    <li className="row session-row">
      {session.agent ? <Sparkles /> : <SquareTerminal />}
      <Link className="row-link" to="/sessions/$sessionId" params={{ sessionId: session.id }}>
        <span className="session-name">
          <strong className="clip">{sessionName(session)}</strong>
          {session.unread && <UnreadMark />}
          {session.pinned && <Pin role="img" aria-hidden={false} aria-label="Pinned" />}
        </span>
        <span className="session-where">
          {session.branch && (
            <span className="session-branch" title={session.worktree ? `In a worktree: ${session.cwd}` : undefined}>
              <GitBranch />
              <span className="clip">{session.branch}</span>
            </span>
          )}
          <span className="clip">
            {session.repoName} on {session.runnerName}
            {session.title && ` · ${session.engineLabel}`}
            {startedByWords(session)}
            {session.access !== 'drive' && ' · view only'}
          </span>
        </span>
        <SessionWork session={session} />
        {lastLine && (
          <span className="session-line clip" data-failed={failure ? '' : undefined} title={failure || undefined}>
            {lastLine}
          </span>
        )}
      </Link>
      <div className="session-state">
        <Status tone={tone}>{label}</Status>
        <Age at={session.endedAt ?? session.lastActiveAt} />
      </div>
      <div className="session-action">
        <StopSession session={session} />
        {mayResume && (
          <Button
            look="quiet"
            icon={Play}
            aria-label={`Resume ${sessionName(session)}`}
            disabled={state === 'pending'}
            onClick={() => resuming.resume([session])}
          >
            <span className="wide-only">Resume</span>
          </Button>
        )}
        <SessionMenu session={session} />
      </div>
      {state instanceof Error && <ErrorNote error={state} />}
    </li>
  );
}
