import type { Continuity } from '@farhand/protocol';
import { Undo2 } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { ENDINGS, engineLabel } from '../sessions/session-words.ts';
import { Fold, ToolFold } from '../timeline/fold.tsx';
import { NoticeCard } from '../timeline/notice-card.tsx';
import type { EventOf, Row } from '../timeline/rows.ts';
import { Speech } from '../timeline/speech.tsx';
import { Age } from '../ui/age.tsx';
import { Button } from '../ui/button.tsx';
import { Callout } from '../ui/callout.tsx';
import { Prose } from '../ui/prose.tsx';

const STARTS: Record<Continuity, string> = {
  fresh: 'started',
  resumed: 'resumed its conversation',
  forked: 'forked its conversation',
  briefed: 'started with a brief',
};

/** `onEdit` is absent once nothing more can be sent. */
type Props = Row & { onEdit?(text: string): void };

function Divider({ at, children }: { at: string; children: string }): ReactNode {
  return (
    <div className="divider">
      <span>
        {children} · <Age at={at} />
      </span>
    </div>
  );
}

function StrayMessage({ event, text, onEdit }: Props & { event: EventOf<'message.state'> }): ReactNode {
  const returned = event.data.state === 'returned';
  return (
    <Callout
      tone="warn"
      role="note"
      icon={Undo2}
      title={returned ? 'Message returned' : 'Message typed, but not confirmed'}
    >
      {text && <blockquote className="text">{text}</blockquote>}
      <p>
        <Prose>{event.data.reason ?? ''}</Prose>
        {!returned && ' Look at the terminal before you send it again.'}
      </p>
      {text && onEdit && <Button onClick={() => onEdit(text)}>Edit and send again</Button>}
    </Callout>
  );
}

export const EventRow = memo(function EventRow({ event, result, text, onEdit }: Props): ReactNode {
  switch (event.type) {
    case 'user.message':
    case 'assistant.message':
      return <Speech event={event} />;
    case 'assistant.thinking':
      return (
        <Fold title="Thinking">
          <pre>{event.data.text}</pre>
        </Fold>
      );
    case 'tool.call':
      return <ToolFold call={event} result={result} />;
    case 'tool.result':
      return <ToolFold result={event} />;
    case 'message.state':
      return <StrayMessage event={event} text={text} onEdit={onEdit} />;
    case 'notice':
      return <NoticeCard notice={event.data} />;
    case 'agent.error':
      return (
        <Callout tone="bad" role="note" title="The agent reported an error">
          <p className="text">{event.data.text}</p>
        </Callout>
      );
    case 'session.started':
      return <Divider at={event.at}>{`${engineLabel(event.data.engine)} ${STARTS[event.data.continuity]}`}</Divider>;
    case 'session.ended': {
      const { reason, exitCode } = event.data;
      const code = reason === 'exited' && exitCode ? ` with code ${exitCode}` : '';
      return <Divider at={event.at}>{ENDINGS[reason].label + code}</Divider>;
    }
    case 'conversation.changed':
      return event.data.from && <Divider at={event.at}>{`Conversation changed (${event.data.cause})`}</Divider>;
    case 'conversation.compacted':
      return <Divider at={event.at}>Conversation compacted</Divider>;
    case 'turn.interrupted':
      return <Divider at={event.at}>Interrupted</Divider>;
    default:
      return null;
  }
});
