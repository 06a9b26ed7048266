import type { Session } from '@farhand/protocol';
import { Link } from '@tanstack/react-router';
import { ArrowRight, GitFork, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../api/client.ts';
import { useRunners } from '../api/queries.ts';
import { useDrivableRepos } from '../sharing/access.ts';
import { Button } from '../ui/button.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { useOpenSession } from './use-open-session.ts';

/** Both open a session, which takes the right to drive its repo. */
export function useWaysOn(session: Session): { mayResume: boolean; mayFork: boolean } {
  const mayStart = useDrivableRepos()?.some(({ id }) => id === session.repoId) ?? false;
  const runner = useRunners().data?.find(({ id }) => id === session.runnerId);
  const forks = runner?.engines.some(({ name, supports }) => name === session.engine && supports?.fork) ?? false;
  return {
    mayResume: mayStart && session.state === 'ended' && !session.successorId && session.endReason !== 'launch_failed',
    mayFork: mayStart && forks && session.conversationId !== null && session.title !== null,
  };
}

/** The ways on from a session that has ended. */
export function ResumeButtons({ session }: { session: Session }): ReactNode {
  const { mayResume, mayFork } = useWaysOn(session);
  const resume = useOpenSession(() => client.call('POST /v1/sessions/{id}/resume', { id: session.id }));
  const fork = useOpenSession(() => client.call('POST /v1/sessions/{id}/fork', { id: session.id }));
  const busy = resume.isPending || fork.isPending;
  return (
    <>
      <ErrorNote error={resume.error ?? fork.error} />
      {session.successorId && (
        <Link
          className="button"
          data-look="primary"
          to="/sessions/$sessionId"
          params={{ sessionId: session.successorId }}
        >
          <ArrowRight />
          Go to the resumed session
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
    </>
  );
}
