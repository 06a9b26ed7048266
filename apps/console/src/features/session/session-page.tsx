import './session.css';
import { useQuery } from '@tanstack/react-query';
import { useParams } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { failedWith } from '../../api/client.ts';
import { useMe } from '../../api/queries.ts';
import { useFresh } from '../../api/use-fresh.ts';
import { isRemembered } from '../../shared/copies/remembered-me.ts';
import { NotFound, SessionGone } from '../../shared/page/not-found.tsx';
import { Page } from '../../shared/page/page.tsx';
import { sessionQuery } from '../../shared/sessions/session-query.ts';
import { sessionName, sessionStatus, startedByWords } from '../../shared/sessions/session-words.ts';
import { Pending } from '../../ui/empty.tsx';
import { lazyComponent } from '../../ui/lazy-component.tsx';
import { Status } from '../../ui/status.tsx';
import { SessionMentions } from './mentions.tsx';
import { Previews } from './previews/previews.tsx';
import { SessionControls } from './session-controls.tsx';
import { SessionPanes } from './session-panes.tsx';
import { useCopy } from './use-copy.ts';

const PullRequestBar = lazyComponent(async () => (await import('./pull-request/pull-request-bar.tsx')).PullRequestBar);

const PARENT = { to: '/sessions', label: 'Sessions' } as const;
const OLD_COPY = { tone: 'warn', label: 'Old copy' } as const;

export function SessionPage(): ReactNode {
  const { sessionId: id } = useParams({ from: '/shell/sessions/$sessionId' });
  const query = useQuery(sessionQuery(id));
  const missing = failedWith(query.error, 'not_found', 'invalid_request');
  const copy = useCopy(id, missing);
  const me = useMe();
  // Nothing may be done in the name of a person whom the server has not confirmed.
  const confirmed = isRemembered(me) ? undefined : query.data;
  const session = confirmed ?? copy?.session;
  const isCopy = !confirmed;
  const fresh = useFresh(query) && !isCopy;
  if (missing || !session) {
    const gone = query.data ? (
      <SessionGone isOwn={query.data.ownerId === me.data?.user.id} />
    ) : (
      <NotFound thing="session" />
    );
    return (
      <Page title="Session" parent={PARENT}>
        {missing ? gone : <Pending error={query.error} />}
      </Page>
    );
  }
  const { tone, label } = isCopy ? OLD_COPY : sessionStatus(session, fresh);
  const actions = (
    <>
      <span className="row-note clip session-place" title={session.cwd ?? undefined}>
        {session.repoName}
        <span className="wide-only"> on {session.runnerName}</span>
        {session.branch && ` · ${session.branch}`}
        {startedByWords(session)}
      </span>
      <Status tone={tone}>{label}</Status>
      {!isCopy && <SessionControls key={session.id} session={session} />}
    </>
  );
  return (
    <Page title={sessionName(session)} parent={PARENT} actions={actions}>
      {!isCopy && session.pullRequest && (
        <PullRequestBar key={session.id} session={session} pullRequest={session.pullRequest} />
      )}
      <SessionMentions session={session}>
        <Previews session={session}>
          <SessionPanes session={session} fresh={fresh} copy={copy} isCopy={isCopy} />
        </Previews>
      </SessionMentions>
    </Page>
  );
}
