import './session.css';
import { useQuery } from '@tanstack/react-query';
import { useParams } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { client, failedWith } from '../../api/client.ts';
import { useFresh } from '../../api/use-fresh.ts';
import { AccessRevoked, NotFound } from '../../shared/page/not-found.tsx';
import { Page } from '../../shared/page/page.tsx';
import { sessionName, sessionStatus, startedByWords } from '../../shared/sessions/session-words.ts';
import { Pending } from '../../ui/empty.tsx';
import { lazyComponent } from '../../ui/lazy-component.tsx';
import { Status } from '../../ui/status.tsx';
import { SessionMentions } from './mentions.tsx';
import { Previews } from './previews/previews.tsx';
import { SessionControls } from './session-controls.tsx';
import { SessionPanes } from './session-panes.tsx';

const PullRequestBar = lazyComponent(async () => (await import('./pull-request/pull-request-bar.tsx')).PullRequestBar);

const PARENT = { to: '/sessions', label: 'Sessions' } as const;

export function SessionPage(): ReactNode {
  const { sessionId: id } = useParams({ from: '/shell/sessions/$sessionId' });
  const query = useQuery({ queryKey: ['sessions', id], queryFn: () => client.call('GET /v1/sessions/{id}', { id }) });
  const fresh = useFresh(query);
  const session = query.data;
  const missing = failedWith(query.error, 'not_found', 'invalid_request');
  if (missing || !session) {
    const gone = session ? <AccessRevoked /> : <NotFound thing="session" />;
    return (
      <Page title="Session" parent={PARENT}>
        {missing ? gone : <Pending error={query.error} />}
      </Page>
    );
  }
  const { tone, label } = sessionStatus(session, fresh);
  const actions = (
    <>
      <span className="row-note clip session-place" title={session.cwd ?? undefined}>
        {session.repoName}
        <span className="wide-only"> on {session.runnerName}</span>
        {session.branch && ` · ${session.branch}`}
        {startedByWords(session)}
      </span>
      <Status tone={tone}>{label}</Status>
      <SessionControls key={session.id} session={session} />
    </>
  );
  return (
    <Page title={sessionName(session)} parent={PARENT} actions={actions}>
      {session.pullRequest && <PullRequestBar key={session.id} session={session} pullRequest={session.pullRequest} />}
      <SessionMentions session={session}>
        <Previews session={session}>
          <SessionPanes session={session} fresh={fresh} />
        </Previews>
      </SessionMentions>
    </Page>
  );
}
