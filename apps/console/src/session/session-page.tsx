import './session.css';
import type { Session } from '@farhand/protocol';
import { useParams } from '@tanstack/react-router';
import { Tabs } from 'radix-ui';
import { type ReactNode, useCallback, useEffect, useMemo } from 'react';
import { sessionPath, useSession } from '../api/queries.ts';
import { refresh } from '../api/query-client.ts';
import { failedWith } from '../api/request.ts';
import { useFresh } from '../api/use-fresh.ts';
import { useComposer } from '../composer/use-composer.ts';
import { sessionName, sessionStatus } from '../sessions/session-words.ts';
import { StopSession } from '../sessions/stop-session.tsx';
import { NotFound } from '../shell/dead-ends.tsx';
import { Feed } from '../timeline/feed.tsx';
import { LinkStatus } from '../timeline/link-status.tsx';
import { toRows } from '../timeline/rows.ts';
import { useTimeline } from '../timeline/use-timeline.ts';
import { Pending } from '../ui/empty.tsx';
import { Page } from '../ui/page.tsx';
import { Status } from '../ui/status.tsx';
import { EventRow } from './event-row.tsx';
import { SessionAlert } from './session-alert.tsx';
import { SessionDock } from './session-dock.tsx';
import { TerminalPane } from './terminal-pane.tsx';

const PARENT = { to: '/sessions', label: 'Sessions' } as const;

/** The terminal beside the timeline. On a narrow screen they are tabs, and both stay mounted. */
function Workspace({ session, fresh }: { session: Session; fresh: boolean }): ReactNode {
  const path = sessionPath(session.id);
  const [timeline, { events, link }] = useTimeline(path);
  const composer = useComposer(path);
  const rows = useMemo(() => toRows(events ?? []), [events]);
  const focusComposer = useCallback(() => composer.input.current?.focus(), [composer.input]);
  const ended = session.state === 'ended';

  const lastChange = events?.findLast(({ type }) => type === 'message.state' || type.startsWith('session.'))?.seq;
  useEffect(() => {
    if (lastChange) refresh('sessions');
  }, [lastChange]);

  return (
    <Tabs.Root className="workspace" defaultValue="terminal">
      <div className="workspace-alert">
        <SessionAlert session={session} fresh={fresh} />
      </div>
      <div className="workspace-bar">
        <Tabs.List className="tabs" aria-label="View">
          <Tabs.Trigger value="terminal">Terminal</Tabs.Trigger>
          <Tabs.Trigger value="timeline">Timeline</Tabs.Trigger>
        </Tabs.List>
        <h2>Timeline</h2>
        {link === 'following' && (ended || session.connectivity !== 'online') ? (
          <Status tone="muted">{ended ? 'Ended' : 'Waiting for the machine'}</Status>
        ) : (
          <LinkStatus link={link} />
        )}
      </div>
      <Tabs.Content className="pane terminal-pane" value="terminal" forceMount tabIndex={-1}>
        <TerminalPane session={session} onLeave={focusComposer} />
      </Tabs.Content>
      <Tabs.Content className="pane timeline-pane" value="timeline" forceMount tabIndex={-1}>
        <Feed timeline={timeline} label="Timeline">
          {rows.map((row) => (
            <EventRow key={row.event.seq} {...row} onEdit={ended ? undefined : composer.restore} />
          ))}
          {!ended && rows.length <= 1 && (
            <p className="hint feed-hint">Type in the terminal, or send a message below. Messages are recorded here.</p>
          )}
        </Feed>
      </Tabs.Content>
      <SessionDock session={session} composer={composer} events={events} />
    </Tabs.Root>
  );
}

export function SessionPage(): ReactNode {
  const { sessionId } = useParams({ from: '/shell/sessions/$sessionId' });
  const query = useSession(sessionId);
  const fresh = useFresh(query);
  const session = query.data;
  const missing = failedWith(query.error, 'not_found', 'invalid_request');
  if (missing || !session) {
    return (
      <Page title="Session" parent={PARENT}>
        {missing ? <NotFound thing="session" /> : <Pending error={query.error} />}
      </Page>
    );
  }
  const { tone, label } = sessionStatus(session, fresh);
  const actions = (
    <>
      <span className="row-note clip session-place" title={session.cwd ?? undefined}>
        {session.repoName} <span className="wide-only">on {session.runnerName}</span>
      </span>
      <Status tone={tone}>{label}</Status>
      <StopSession session={session} />
    </>
  );
  return (
    <Page title={sessionName(session)} parent={PARENT} actions={actions}>
      <Workspace session={session} fresh={fresh} />
    </Page>
  );
}
