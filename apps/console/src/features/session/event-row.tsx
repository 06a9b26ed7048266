import type { Continuity, EventData } from '@farhand/protocol';
import { memo, type ReactNode } from 'react';
import { LazyAskEvent } from '../../shared/asks/lazy-ask-event.tsx';
import { Markdown } from '../../shared/markdown/markdown.tsx';
import { Pictures } from '../../shared/pictures/lazy-pictures.tsx';
import { isActive } from '../../shared/runs/is-active.ts';
import { endingOf } from '../../shared/sessions/session-words.ts';
import { Fold } from '../../shared/timeline/fold.tsx';
import { MessageRow, Truncated } from '../../shared/timeline/message-row.tsx';
import { NoticeCard } from '../../shared/timeline/notice-card.tsx';
import { RowFrame } from '../../shared/timeline/row-frame.tsx';
import { type Row, sameRow } from '../../shared/timeline/rows.ts';
import { ToolCall } from '../../shared/tool-calls/tool-call.tsx';
import { Age } from '../../ui/age.tsx';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { FailedTurn } from './failed-turn.tsx';
import {
  CommandOutput,
  FailedMessage,
  FilesRestoredRow,
  HandOverNotice,
  RunCard,
  SetupEvent,
  TakenBack,
  TodoRow,
  TurnChangesRow,
} from './lazy-parts.ts';

const STARTS: Record<Continuity, string> = {
  fresh: 'started',
  resumed: 'resumed its conversation',
  forked: 'forked its conversation',
  briefed: 'started with a brief',
};
const CHANGES = new Map([
  ['clear', 'Conversation cleared'],
  ['resume', 'Another conversation resumed'],
  ['fork', 'Conversation forked'],
]);

/** What all of a session's rows share. It must keep its identity. `onEdit` is absent once nothing can be sent. */
type RowContext = {
  sessionId: string;
  workspaceId: string;
  engineLabel: string;
  cwd: string | null;
  hasTerminal: boolean;
  mayDrive: boolean;
  /** The rows are of a copy, which the server has not confirmed. */
  isOld: boolean;
  undoneTurns?: string[];
  /** The number of the last `files.restored` event. */
  lastRestore?: number;
  onEdit?(text: string): void;
};
type Props = { row: Row; context: RowContext };

function Divider({ at, children }: { at?: string; children: string }): ReactNode {
  return (
    <div className="divider">
      <span>
        {children}
        {at && ' · '}
        {at && <Age at={at} />}
      </span>
    </div>
  );
}

function endingWords({ reason, detail, exitCode }: EventData<'session.ended'>): string {
  if (reason === 'idle') return 'Reaped for being idle';
  return endingOf(reason, detail).label + (reason === 'exited' && exitCode ? ` with code ${exitCode}` : '');
}

function Subagent({ row: { nested }, context }: Props): ReactNode {
  if (!nested) return null;
  return (
    <section className="subagent" aria-label="Subagent">
      {nested.map((row) => (
        <EventRow key={row.key} row={row} context={context} />
      ))}
    </section>
  );
}

function draw({ row, context }: Props): ReactNode {
  const { event, result, text, nested, marker, fate } = row;
  if (marker === 'history-start') return <Divider>Earlier history, from before this session</Divider>;
  if (marker === 'history-end') return <Divider>End of earlier history</Divider>;
  if (marker === 'subagent') {
    return (
      <Fold title="Subagent" preview={event.type === 'user.message' ? event.data.text : undefined}>
        <Subagent row={row} context={context} />
      </Fold>
    );
  }
  switch (event.type) {
    case 'user.message':
      return (
        <>
          <MessageRow event={event} hasPicturesBelow />
          <Pictures {...context} text={event.data.text} pictures={event.data.pictures} />
          {fate === 'taken-back' && <TakenBack prompt={event.data} {...context} />}
        </>
      );
    case 'assistant.delta':
    case 'assistant.message':
      return (
        <>
          <MessageRow
            event={{ ...event, type: 'assistant.message', data: { ...event.data, text: text ?? event.data.text } }}
          />
          {fate === 'broke-off' && <small className="hint">This reply broke off.</small>}
        </>
      );
    case 'assistant.thinking':
      return (
        <Fold title="Thinking">
          <div className="thought">
            <Markdown>{event.data.text}</Markdown>
          </div>
          <Truncated data={event.data} />
        </Fold>
      );
    case 'tool.call':
      return (
        <>
          <ToolCall call={event} result={result} cwd={context.cwd} steps={nested?.length}>
            <Subagent row={row} context={context} />
          </ToolCall>
          <Pictures {...context} pictures={result?.data.pictures} />
        </>
      );
    case 'tool.result':
      return (
        <>
          <ToolCall result={event} />
          <Pictures {...context} pictures={event.data.pictures} />
        </>
      );
    case 'tool.pictures':
      return <Pictures {...context} pictures={event.data.pictures} />;
    case 'command.output':
      return <CommandOutput output={event.data} />;
    case 'todos.changed':
      return <TodoRow sessionId={context.sessionId} event={event} />;
    case 'message.state':
      return <FailedMessage message={event.data} text={text} {...context} />;
    case 'notice':
      if (/^hand(ed)?_over/.test(event.data.code)) return <HandOverNotice notice={event.data} />;
      if (event.data.code === 'setting_changed') return <Divider at={event.at}>{event.data.text}</Divider>;
      return (
        <NoticeCard notice={event.data}>
          {event.data.code === 'draft_saved' && context.onEdit && (
            <Button onClick={() => context.onEdit?.(event.data.text)}>Edit as a message</Button>
          )}
        </NoticeCard>
      );
    case 'ask.state':
      // The card is there to be answered. After that, what matters is that the turn failed.
      if (event.data.kind === 'error' && event.data.state !== 'open')
        return <FailedTurn error={event.data.detail.error} />;
      // Its card would have buttons, or say that an answer is on its way.
      if (
        context.isOld &&
        (event.data.state === 'open' || (event.data.delivery?.state ?? 'delivered') !== 'delivered')
      ) {
        return (
          <Callout tone="muted" role="note" title="Asked before this copy was saved">
            <p className="text">{event.data.title}</p>
          </Callout>
        );
      }
      return <LazyAskEvent event={event} />;
    case 'run.state':
      return !isActive(event.data) && <RunCard run={event.data} />;
    case 'agent.error':
      if (fate === 'passed') {
        return (
          <Fold title="Non-fatal error" preview={event.data.text}>
            <p className="text">{event.data.text}</p>
          </Fold>
        );
      }
      return (
        <Callout tone="bad" role="note" title="The agent reported an error">
          <p className="text">{event.data.text}</p>
        </Callout>
      );
    case 'setup.started':
    case 'setup.finished':
      return <SetupEvent event={event} {...context} />;
    case 'session.started':
      return <Divider at={event.at}>{`${context.engineLabel} ${STARTS[event.data.continuity] ?? 'started'}`}</Divider>;
    case 'session.ended':
      return <Divider at={event.at}>{endingWords(event.data)}</Divider>;
    case 'conversation.changed':
      return (
        event.data.from && <Divider at={event.at}>{CHANGES.get(event.data.cause) ?? 'Conversation changed'}</Divider>
      );
    case 'conversation.compacted':
      return <Divider at={event.at}>Conversation compacted</Divider>;
    case 'folder.changed':
      return <Divider at={event.at}>{`Moved to ${event.data.cwd}`}</Divider>;
    case 'turn.ended':
      if (event.data.outcome === 'failed') return <FailedTurn error={event.data.error} />;
      return <Divider at={event.at}>{event.data.takenBack ? 'Interrupted and taken back' : 'Interrupted'}</Divider>;
    case 'turn.changes':
      return <TurnChangesRow changes={event.data} {...context} />;
    case 'files.restored':
      return <FilesRestoredRow row={row} event={event} {...context} />;
    case 'turn.interrupted':
      return <Divider at={event.at}>Interrupted</Divider>;
    default:
      return null;
  }
}

export const EventRow = memo(
  function EventRow(props: Props): ReactNode {
    const content = draw(props);
    if (!content) return null;
    return <RowFrame row={props.row}>{content}</RowFrame>;
  },
  (before, after) => before.context === after.context && sameRow(before.row, after.row),
);
