import { type Continuity, describeMessage, didNotEnter, type EventData, shortId } from '@farhand/protocol';
import { Link } from '@tanstack/react-router';
import { Check, CircleAlert, CirclePlay, Clock } from 'lucide-react';
import type { ReactNode } from 'react';
import { modeWords } from '../../../shared/sessions/mode-words.ts';
import { sessionName } from '../../../shared/sessions/session-words.ts';
import { useNamedSession } from '../../../shared/sessions/use-named-session.ts';
import { Prose } from '../../../ui/prose.tsx';
import { Status } from '../../../ui/status.tsx';

type Progress = EventData<'message.state'>;

const CONTINUITY: Partial<Record<Continuity, string>> = {
  resumed: 'It goes on with the previous conversation.',
  forked: 'It forked the previous conversation, which may be running elsewhere.',
  briefed: 'It starts from a brief of the earlier work, which goes with the first message.',
};

function PromptState({ prompt }: { prompt: Progress }): ReactNode {
  const isIn = prompt.state === 'delivered';
  const [Icon, tone] = isIn ? [Check, 'good'] : didNotEnter(prompt) ? [CircleAlert, 'bad'] : [Clock, 'warn'];
  return (
    <div className="outcome">
      <Icon data-tone={tone} />
      <p className="text">
        <Prose>{isIn ? 'Prompt delivered.' : `Prompt: ${describeMessage({ reason: '', ...prompt })}`}</Prose>
      </p>
    </div>
  );
}

/** `children` is what the model sent. */
type Props = { sessionId: string; prompt: Progress | undefined; children: ReactNode };

/** A session that the chat started or resumed, as it stands now. */
export function StartedCard({ sessionId, prompt, children }: Props): ReactNode {
  const { session, status, isGone } = useNamedSession(sessionId);
  const facts = session && [
    session.title && session.engineLabel,
    `${session.repoName} on ${session.runnerName}`,
    session.mode && modeWords(session.mode),
    session.model,
    session.worktree ? `worktree ${session.branch ?? ''}` : session.branch,
    session.beside && 'beside another session',
  ];
  const continuity = session?.continuity && CONTINUITY[session.continuity];
  return (
    <article className="card chat-card started" aria-label="Session opened">
      <header>
        <strong>
          <CirclePlay /> Opened
        </strong>
        <Link className="link clip" to="/sessions/$sessionId" params={{ sessionId }}>
          {session ? sessionName(session) : `Session ${shortId(sessionId)}`}
        </Link>
        {status && <Status tone={status.tone}>{status.label}</Status>}
        {isGone && <Status tone="muted">Gone</Status>}
      </header>
      <div className="chat-card-body">
        {facts && <p className="hint text">{facts.filter(Boolean).join(' · ')}</p>}
        {continuity && <p className="hint">{continuity}</p>}
        {children}
        {prompt && <PromptState prompt={prompt} />}
      </div>
    </article>
  );
}
