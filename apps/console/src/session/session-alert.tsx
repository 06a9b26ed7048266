import type { Session } from '@farhand/protocol';
import { Hand, Power } from 'lucide-react';
import type { ReactNode } from 'react';
import { useRunners } from '../api/queries.ts';
import { RunnerRemedy } from '../machines/connectivity.tsx';
import { ENDINGS, engineLabel } from '../sessions/session-words.ts';
import { Age } from '../ui/age.tsx';
import { Callout } from '../ui/callout.tsx';

/** What stands between the person and this session, if anything does. */
export function SessionAlert({ session, fresh }: { session: Session; fresh: boolean }): ReactNode {
  const runner = useRunners().data?.find(({ id }) => id === session.runnerId);
  if (session.state === 'ended') {
    const { tone, sentence } = ENDINGS[session.endReason ?? 'exited'];
    const title = (
      <>
        {sentence} {session.endedAt && <Age at={session.endedAt} />}
      </>
    );
    return (
      <Callout tone={tone} icon={Power} title={title}>
        {session.endDetail && <p className="text">{session.endDetail}</p>}
      </Callout>
    );
  }
  if (!fresh) return null;
  if (session.connectivity !== 'online') return runner && <RunnerRemedy runner={runner} />;
  if (session.hold !== 'dialog') return null;
  return (
    <Callout tone="warn" icon={Hand} title={`${engineLabel(session.engine)} is asking something`}>
      <p>Answer it in the terminal. Messages wait until you have.</p>
    </Callout>
  );
}
