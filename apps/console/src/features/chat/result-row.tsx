import { describeMessage, didNotEnter, type ToolName, type ToolResult } from '@farhand/protocol';
import { Check, Clock, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { ScreenCard } from '../../shared/terminal/screen-card.tsx';
import { Fold } from '../../shared/timeline/fold.tsx';
import { SessionLink } from '../../shared/timeline/notice-card.tsx';
import { Callout } from '../../ui/callout.tsx';
import { lazyComponent } from '../../ui/lazy-component.tsx';
import { Prose } from '../../ui/prose.tsx';
import { AnswerCard } from './cards/answer.tsx';
import { FileCard } from './cards/file.tsx';
import { PreviewsCard } from './cards/previews.tsx';
import { PullRequestCard } from './cards/pull-request.tsx';
import { SessionList } from './cards/sessions.tsx';
import { StartedCard } from './cards/started.tsx';
import { UsageCard } from './cards/usage.tsx';
import { Waiting } from './cards/waiting.tsx';
import type { ChatRowData } from './chat-rows.ts';
import { nextPartCommand } from './next-part-command.ts';

const DiffCard = lazyComponent(() => import('./cards/diff.tsx').then((part) => part.DiffCard));

/** What a model reads for its own sake, and then sums up. What a person asks to see is never among these. */
const FOLDED: Record<string, string> = {
  read_terminal: 'Read the terminal',
  read_timeline: 'Read the timeline',
  read_file: 'Read a file',
  list_repos: 'Listed the repos',
  check_work: 'Checked the run',
} satisfies Partial<Record<ToolName, string>>;

type Props = { row: ChatRowData; result: ToolResult };

export function Failed({ code, children }: { code?: string; children: ReactNode }): ReactNode {
  const machine = code?.startsWith('runner_');
  return (
    <Callout role="note" tone={machine ? 'warn' : 'bad'} icon={machine ? Unplug : undefined}>
      <p className="text">{children}</p>
    </Callout>
  );
}

/** The result in words, with its message as that stands now. */
function Outcome({ row: { progress }, result, hasLink }: Props & { hasLink: boolean }): ReactNode {
  const { message } = result;
  const hasMoved = message && progress && progress.state !== message.state;
  const state = hasMoved ? progress.state : message?.state;
  const words = (
    <>
      <Prose>{hasMoved ? describeMessage(progress, message.where) : (result.summary ?? result.text)}</Prose>{' '}
      {hasLink && <SessionLink sessionId={result.sessionId} />}
    </>
  );
  if (hasMoved ? didNotEnter(progress) : !result.ok) return <Failed code={result.code}>{words}</Failed>;
  return (
    <div className="outcome">
      {state && (state === 'delivered' ? <Check data-tone="good" /> : <Clock data-tone="warn" />)}
      <p className="text">{words}</p>
    </div>
  );
}

/** A card that stands in for the result's text. */
function wholeCard({ row: { event, call, isAnswered }, result }: Props): ReactNode {
  const { answer, diff, file, previews, pending, sessionId, part } = result;
  if (answer) return <AnswerCard answer={answer} at={event.at} />;
  if (!result.ok) return undefined;
  const read = { sessionId, part, next: nextPartCommand(result, call?.data), at: event.at };
  if (diff?.totals.files) return <DiffCard diff={diff} {...read} />;
  if (file) return <FileCard file={file} {...read} />;
  if (previews?.length && sessionId) return <PreviewsCard ports={previews} sessionId={sessionId} />;
  if (call?.data.name === 'read_usage') return <UsageCard text={result.text} at={event.at} />;
  if (!pending || !sessionId) return undefined;
  return isAnswered ? <p className="hint">Waited for the agent.</p> : <Waiting sessionId={sessionId} />;
}

/**
 * What a card leaves unsaid: that an answer is old, or that a diff is of one path. A diff's or a file's first sentence
 * only names it, and a further one tells of a shared folder or of a file that is cut.
 */
function captionOf({ row: { call }, result: { summary = '', answer, diff } }: Props): string | undefined {
  const isOfPath = diff && (call?.data.input as { path?: string } | undefined)?.path;
  return answer || isOfPath || summary.includes('. ') ? summary : undefined;
}

/** A result's notices and asks are not drawn here: each has a row of its own. */
function Result({ row, result }: Props): ReactNode {
  const { sent, movedAsks, progress, hasOpened, hasRunCard } = row;
  const { sessionId, screen, pullRequest, message, listed = [] } = result;
  const written = sent && (
    <figure className="sent" aria-label="What the model sent">
      <figcaption className="hint">The model wrote</figcaption>
      <p className="text">{sent}</p>
    </figure>
  );
  if (hasRunCard) return written;
  if (hasOpened && sessionId)
    return (
      <StartedCard sessionId={sessionId} prompt={progress ?? message}>
        {written}
      </StartedCard>
    );
  const card = wholeCard({ row, result });
  const caption = card && captionOf({ row, result });
  return (
    <div className="result">
      {written}
      {caption && (
        <p className="hint text">
          <Prose>{caption}</Prose>
        </p>
      )}
      {card ?? <Outcome row={row} result={result} hasLink={!screen && !pullRequest && listed.length === 0} />}
      {movedAsks && <p className="hint">{movedAsks === 1 ? '1 is' : `${movedAsks} are`} listed again below.</p>}
      {listed.length > 0 && <SessionList listed={listed} />}
      {pullRequest && <PullRequestCard pullRequest={pullRequest} sessionId={sessionId} />}
      {screen && (
        <ScreenCard {...screen} wasLive={result.live === true}>
          <SessionLink sessionId={sessionId} />
        </ScreenCard>
      )}
    </div>
  );
}

/** The title under which it is folded. A failure, a send and the result of a person's own command never are. */
function foldOf({ row: { byModel, call, isAnswered }, result }: Props): string | undefined {
  if (!byModel || !call || !result.ok) return undefined;
  if (result.answer && isAnswered) return "Read the agent's answer";
  if (result.diff && result.part && result.part.number > 1) return 'Read more of the changes';
  if (result.screen?.isConversation) return 'Read the conversation';
  return FOLDED[call.data.name];
}

export function ResultRow({ row, result }: Props): ReactNode {
  const title = foldOf({ row, result });
  const body = <Result row={row} result={result} />;
  if (!title) return body;
  return (
    <Fold title={title} preview={result.file?.path ?? result.summary ?? result.text}>
      {body}
    </Fold>
  );
}
