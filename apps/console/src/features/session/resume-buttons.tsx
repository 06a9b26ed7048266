import type { Session } from '@farhand/protocol';
import { Link } from '@tanstack/react-router';
import { ArrowRight, GitBranch, GitFork, Play, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { useReopenOptions } from '../../shared/sessions/abilities.ts';
import { openStartDialog } from '../../shared/sessions/open-start-dialog.ts';
import { worktreesDialog } from '../../shared/sessions/open-worktrees-dialog.ts';
import { useOpenSession } from '../../shared/sessions/use-open-session.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';

/** Offered once a session has ended. */
export function ResumeButtons({ session }: { session: Session }): ReactNode {
  const { mayStart, mayResume, mayFork } = useReopenOptions(session);
  const resume = useOpenSession(() => client.call('POST /v1/sessions/{id}/resume', { id: session.id }));
  const fork = useOpenSession(() => client.call('POST /v1/sessions/{id}/fork', { id: session.id }));
  const busy = resume.isPending || fork.isPending;
  if (!mayStart) return null;
  return (
    <div className="resume-buttons">
      <ErrorNote error={resume.error ?? fork.error} />
      {session.successorId && (
        <Link
          className="button"
          data-look="primary"
          to="/sessions/$sessionId"
          params={{ sessionId: session.successorId }}
        >
          <ArrowRight />
          {session.handedOver ? 'Go to the session that took over' : 'Go to the resumed session'}
        </Link>
      )}
      {mayResume && (
        <Button look="primary" icon={Play} disabled={busy} onClick={() => resume.mutate()}>
          {resume.isPending ? 'Resuming…' : 'Resume'}
        </Button>
      )}
      {mayFork && (
        <Button icon={GitFork} disabled={busy} onClick={() => fork.mutate()}>
          {fork.isPending ? 'Forking…' : 'Fork'}
        </Button>
      )}
      <Button icon={Plus} onClick={() => openStartDialog(session.repoId)}>
        <span className="clip">New session in {session.repoName}</span>
      </Button>
      {session.worktree && (
        <Button icon={GitBranch} onClick={() => worktreesDialog.set(session.repoId)}>
          Worktrees
        </Button>
      )}
    </div>
  );
}
