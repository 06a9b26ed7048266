import type { Session } from '@farhand/protocol';
import { type CSSProperties, type ReactNode, useCallback, useEffect, useMemo } from 'react';
import { refresh } from '../../api/query-client.ts';
import { outboxFor } from '../../shared/composer/outbox.ts';
import { useComposer } from '../../shared/composer/use-composer.ts';
import type { Copy } from '../../shared/copies/copies.ts';
import { storageName } from '../../shared/drafts/unsent-store.ts';
import { abilitiesOf } from '../../shared/sessions/abilities.ts';
import { startWithPrompt } from '../../shared/sessions/open-start-dialog.ts';
import { Feed } from '../../shared/timeline/feed.tsx';
import { hasNewer } from '../../shared/timeline/timeline.ts';
import { toRows } from '../../shared/timeline/to-rows.ts';
import { useTimeline } from '../../shared/timeline/use-timeline.ts';
import { lazyComponent } from '../../ui/lazy-component.tsx';
import { PaneNotLoaded } from '../../ui/not-loaded.tsx';
import { useAboveKeyboard } from '../../ui/use-above-keyboard.ts';
import { useUndone } from './changes/use-undone.ts';
import { CopyNotice } from './copy-notice.tsx';
import { EventRow } from './event-row.tsx';
import { SessionAlert } from './session-alert.tsx';
import { SessionDock } from './session-dock.tsx';
import { Splitter } from './splitter.tsx';
import { TerminalPane } from './terminal-pane.tsx';
import { useKeepCopy } from './use-copy.ts';
import { useLayout } from './use-layout.ts';
import { useLinkedView } from './use-linked-view.ts';
import { useSeen } from './use-seen.ts';
import { ViewBar } from './view-bar.tsx';

const ChangesPane = lazyComponent(async () => (await import('./changes/changes-pane.tsx')).ChangesPane, PaneNotLoaded);
const FilesPane = lazyComponent(async () => (await import('./files/files-pane.tsx')).FilesPane, PaneNotLoaded);

/** The types of event after which the session is fetched again at once, with its readings and its waiting messages. */
const CHANGES_SESSION = /^(message|session|turn|conversation|folder)\./;

type Props = {
  session: Session;
  fresh: boolean;
  /** Its events are drawn until the server's come. */
  copy: Copy | undefined;
  /** `session` itself is the copy's. */
  isCopy: boolean;
};

/** The timeline beside the terminal, either alone, the changes or the files. A hidden timeline stays mounted, and so keeps its place. */
export function SessionPanes({ session, fresh, copy, isCopy }: Props): ReactNode {
  const { id: sessionId, repoId, workspaceId, agent, engine, engineLabel, cwd } = session;
  const ended = session.state === 'ended';
  const { hasTerminal, mayDrive, mayMessage } = abilitiesOf(session);
  const owner = { kind: 'sessions', id: sessionId } as const;
  const [timeline, state] = useTimeline(owner, copy?.events);
  const { link } = state;
  const isOld = isCopy || state.isCopy;
  // A copy's events are only drawn. Nothing is fetched or offered because of them.
  const events = state.isCopy ? undefined : state.events;
  useKeepCopy(session, fresh, state);
  const composer = useComposer(storageName(owner));
  const layout = useLayout(session);
  const terminalShown = layout.view === 'both' || layout.view === 'terminal';
  // While the terminal is shown, its socket tells the server that the session is seen.
  useSeen(session, !ended && mayDrive && !terminalShown);

  const rows = useMemo(() => toRows(state.events ?? []), [state.events]);
  const failed = events?.find((event) => event.type === 'notice' && event.data.code === 'hand_over_failed');
  const handsOver = failed?.type === 'notice' ? failed.data.sessionId : undefined;
  const onEdit = useMemo(() => {
    if (!mayDrive) return undefined;
    if (!ended) return composer.restore;
    // With nothing left to send to, a returned message becomes the first prompt of another session.
    return agent ? (text: string): void => startWithPrompt(repoId, engine, text, handsOver) : undefined;
  }, [mayDrive, ended, agent, repoId, engine, handsOver, composer.restore]);
  const lastOf = (...types: string[]): number | undefined => events?.findLast(({ type }) => types.includes(type))?.seq;
  const lastRestore = lastOf('files.restored');
  const lastTurn = lastOf('turn.changes', 'files.restored');
  const lastEdit = lastOf('tool.result', 'turn.changes', 'files.restored');
  const undoneTurns = useUndone(sessionId, lastTurn, lastOf('turn.changes') !== undefined);
  const context = useMemo(
    () => ({
      sessionId,
      workspaceId,
      engineLabel,
      cwd,
      hasTerminal,
      mayDrive: mayDrive && !isOld,
      isOld,
      undoneTurns,
      lastRestore,
      onEdit: isOld ? undefined : onEdit,
    }),
    [sessionId, workspaceId, engineLabel, cwd, hasTerminal, mayDrive, isOld, undoneTurns, lastRestore, onEdit],
  );
  const focusComposer = useCallback(() => composer.input.current?.focus(), [composer.input]);

  const lastChange = events?.findLast(({ type }) => CHANGES_SESSION.test(type))?.seq;
  useEffect(() => {
    if (lastChange) refresh('sessions');
  }, [lastChange]);
  const lastAsk = lastOf('ask.state');
  useEffect(() => {
    if (lastAsk) refresh('asks', 'open');
  }, [lastAsk]);

  const lastEnd = lastOf('turn.ended', 'files.restored');
  useEffect(() => {
    if (lastEnd) refresh('located');
  }, [lastEnd]);

  const lastRun = lastOf('run.state');
  useEffect(() => {
    if (lastRun) refresh('runs');
  }, [lastRun]);

  const showTerminal = terminalShown ? undefined : () => layout.reveal('terminal');
  useLinkedView(layout);
  useAboveKeyboard();

  function send(text: string): void {
    outboxFor(owner).send(text);
    timeline.jumpToEnd();
  }

  function showSent(): void {
    timeline.jumpToEnd();
    layout.reveal('timeline');
  }

  return (
    <div
      className="session-panes"
      data-view={layout.view}
      data-ended={ended || undefined}
      style={{ '--share': `${layout.share}%` } as CSSProperties}
    >
      <div className="session-alert">
        <SessionAlert session={session} fresh={fresh} showTerminal={showTerminal} />
      </div>
      <ViewBar session={session} layout={layout} link={link} />
      <div className="pane timeline-pane">
        <Feed timeline={timeline} label="Timeline">
          {rows.map((row) => (
            <EventRow key={row.key} row={row} context={context} />
          ))}
          {mayMessage && !isOld && rows.length <= 1 && (
            <p className="hint feed-hint">
              {hasTerminal ? 'Type in the terminal, or send' : 'Send'} a message below. Messages are recorded here.
            </p>
          )}
        </Feed>
      </div>
      {isOld ? (
        copy && <CopyNotice savedAt={copy.savedAt} />
      ) : (
        <SessionDock session={session} composer={composer} events={events} hasNewer={hasNewer(state)} onSend={send} />
      )}
      {layout.changes && (
        <ChangesPane
          session={session}
          view={layout.changes}
          lastEdit={lastEdit}
          lastTurn={lastTurn}
          onView={layout.showChanges}
          onSent={showSent}
        />
      )}
      {layout.view === 'files' && <FilesPane session={session} lastEdit={lastEdit} />}
      {layout.view === 'both' && <Splitter layout={layout} />}
      {terminalShown && (
        <div className="pane terminal-pane">
          <TerminalPane
            session={session}
            isCopy={isCopy}
            isAlone={layout.view === 'terminal'}
            onLeave={focusComposer}
          />
        </div>
      )}
    </div>
  );
}
