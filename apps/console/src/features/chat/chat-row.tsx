import { describeMessage, didNotEnter, type ToolResult } from '@farhand/protocol';
import { Link } from '@tanstack/react-router';
import { Check, Clock, Unplug } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { LazyAskEvent } from '../../shared/asks/lazy-ask-event.tsx';
import { RunCard } from '../../shared/runs/run-card.tsx';
import { ScreenCard } from '../../shared/terminal/screen-card.tsx';
import { Fold } from '../../shared/timeline/fold.tsx';
import { MessageRow } from '../../shared/timeline/message-row.tsx';
import { NoticeCard, SessionLink } from '../../shared/timeline/notice-card.tsx';
import { Callout } from '../../ui/callout.tsx';
import { Prose } from '../../ui/prose.tsx';
import { Approval } from './approval.tsx';
import type { ChatRowData } from './chat-rows.ts';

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
function ResultRow({ result, sent }: { result: ToolResult; sent?: string }): ReactNode {
  return (
    <div className="result">
      {sent && <pre className="asked-command">{sent}</pre>}
      <Outcome result={result} />
      {result.listed && (
        <ul className="listed">
          {result.listed.map(({ sessionId, name, facts }) => (
            <li key={sessionId}>
              <Link className="link" to="/sessions/$sessionId" params={{ sessionId }}>
                {name}
              </Link>
              <p className="hint text">{facts}</p>
            </li>
          ))}
        </ul>
      )}
      {result.screen && (
        <ScreenCard {...result.screen} wasLive={result.live === true}>
          <SessionLink sessionId={result.sessionId} />
        </ScreenCard>
      )}
    </div>
  );
}

/** A send's result, as its message stands now. */
function withProgress(result: ToolResult, progress: ChatRowData['progress']): ToolResult {
  const { message } = result;
  if (!message || !progress || progress.state === message.state) return result;
  const text = describeMessage(progress, message.where);
  return { ...result, ok: !didNotEnter(progress), text, message: { ...message, state: progress.state } };
}

const FOLDED_TOOL_TITLES: Record<string, string> = {
  read_terminal: 'Read the terminal',
  read_timeline: 'Read the timeline',
  list_repos: 'Listed the repos',
  list_sessions: 'Listed the sessions',
  check_work: 'Checked the run',
};

type Props = Omit<ChatRowData, 'key'> & { chatId: string };

export const ChatRow = memo(function ChatRow(props: Props): ReactNode {
  const { event, written, decision, calledByModel, sent, progress, chatId } = props;
  switch (event.type) {
    case 'user.message':
    case 'assistant.message':
      return <MessageRow event={event} />;
    case 'assistant.delta':
      return <MessageRow event={{ ...event, type: 'assistant.message', data: { text: written ?? '' } }} />;
    case 'notice':
      return (
        <NoticeCard notice={event.data}>
          <SessionLink sessionId={event.data.sessionId} />
        </NoticeCard>
      );
    case 'tool.result': {
      const { output, isError, result = { ok: !isError, text: output, notices: [] } } = event.data;
      // What a model only looked at is folded, since its reply sums it up. A failure or a send never is.
      const title = result.ok && calledByModel && FOLDED_TOOL_TITLES[calledByModel];
      if (!title) return <ResultRow result={withProgress(result, progress)} sent={sent} />;
      return (
        <Fold title={title} preview={result.summary ?? result.text}>
          <ResultRow result={result} />
        </Fold>
      );
    }
    case 'approval.requested':
      return <Approval chatId={chatId} asked={event.data} decision={decision} />;
    case 'ask.state':
      return <LazyAskEvent event={event} place={<SessionLink sessionId={event.data.sessionId} />} />;
    case 'run.state':
      return (
        <RunCard run={event.data}>
          <SessionLink sessionId={event.data.sessionId} />
        </RunCard>
      );
    case 'agent.error':
      return <ResultRow result={{ ok: false, text: event.data.text, notices: [] }} />;
    case 'turn.interrupted':
      return <p className="hint">Stopped.</p>;
    default:
      return null;
  }
});
