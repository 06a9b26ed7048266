import type { TimelineEvent, ToolResult } from '@farhand/protocol';
import { Check, Clock, Unplug } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { ScreenCard } from '../terminal/screen-card.tsx';
import { NoticeCard, SessionLink } from '../timeline/notice-card.tsx';
import { Speech } from '../timeline/speech.tsx';
import { Callout } from '../ui/callout.tsx';
import { Prose } from '../ui/prose.tsx';

function Outcome({ result }: { result: ToolResult }): ReactNode {
  const words = (
    <p className="text">
      <Prose>{result.summary ?? result.text}</Prose> {!result.screen && <SessionLink sessionId={result.sessionId} />}
    </p>
  );
  if (!result.ok) {
    const machine = result.code?.startsWith('runner_');
    return (
      <Callout role="note" tone={machine ? 'warn' : 'bad'} icon={machine ? Unplug : undefined}>
        {words}
      </Callout>
    );
  }
  return (
    <div className="outcome">
      {result.message &&
        (result.message.state === 'delivered' ? <Check data-tone="good" /> : <Clock data-tone="warn" />)}
      {words}
    </div>
  );
}

/** A result's notices are not drawn here: each is an event of its own. */
function ResultRow({ result }: { result: ToolResult }): ReactNode {
  return (
    <div className="result">
      <Outcome result={result} />
      {result.screen && (
        <ScreenCard {...result.screen} wasLive={result.live === true}>
          <SessionLink sessionId={result.sessionId} />
        </ScreenCard>
      )}
    </div>
  );
}

export const ChatRow = memo(function ChatRow({ event }: { event: TimelineEvent }): ReactNode {
  switch (event.type) {
    case 'user.message':
    case 'assistant.message':
      return <Speech event={event} />;
    case 'notice':
      return (
        <NoticeCard notice={event.data}>
          <SessionLink sessionId={event.data.sessionId} />
        </NoticeCard>
      );
    case 'tool.result': {
      const { result, output, isError } = event.data;
      return <ResultRow result={result ?? { ok: !isError, text: output, notices: [] }} />;
    }
    case 'agent.error':
      return <ResultRow result={{ ok: false, text: event.data.text, notices: [] }} />;
    default:
      return null;
  }
});
