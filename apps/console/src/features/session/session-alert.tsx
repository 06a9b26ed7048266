import type { Session } from '@farhand/protocol';
import { Hand, Power } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAsks, useRunners } from '../../api/queries.ts';
import { RunnerRemedy } from '../../shared/machines/connectivity.tsx';
import { endedSentence, endingOf } from '../../shared/sessions/session-words.ts';
import { Age } from '../../ui/age.tsx';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { Prose } from '../../ui/prose.tsx';

/** `showTerminal` is given while the terminal is out of sight. */
type Props = { session: Session; fresh: boolean; showTerminal?(): void };

/** Says why the session cannot take messages now: it has ended, its machine is away, or it shows a dialog. */
export function SessionAlert({ session, fresh, showTerminal }: Props): ReactNode {
  const runner = useRunners().data?.find(({ id }) => id === session.runnerId);
  const hasCard = useAsks('open').data?.some(
    ({ sessionId, kind, detail }) =>
      sessionId === session.id &&
      (kind === 'permission' || kind === 'question' || (kind === 'dialog' && detail.options)),
  );
  if (session.state === 'ended') {
    const { tone } = endingOf(session.endReason, session.endDetail);
    const title = (
      <>
        {endedSentence(session)} {session.endedAt && <Age at={session.endedAt} />}
      </>
    );
    return (
      <Callout tone={tone} icon={Power} title={title}>
        {session.endDetail && (
          <p className="text">
            <Prose>{session.endDetail}</Prose>
          </p>
        )}
      </Callout>
    );
  }
  if (!fresh) return null;
  if (session.connectivity !== 'online') return runner && <RunnerRemedy runner={runner} />;
  if (session.hold !== 'dialog' || hasCard || session.access !== 'drive' || !session.supports.terminal) return null;
  return (
    <Callout tone="warn" icon={Hand} title={`${session.engineLabel} is asking something`}>
      <p>Answer it in the terminal. Messages wait until you have.</p>
      {showTerminal && <Button onClick={showTerminal}>Show the terminal</Button>}
    </Callout>
  );
}
