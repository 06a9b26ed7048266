import type { Session } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { MonitorOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { SLOW_POLL_INTERVAL_MS } from '../../api/query-client.ts';
import { ScreenCard } from '../../shared/terminal/screen-card.tsx';
import { Empty, Pending } from '../../ui/empty.tsx';
import { lazyComponent } from '../../ui/lazy-component.tsx';

const LiveTerminal = lazyComponent(async () => (await import('../../shared/terminal/live-terminal.tsx')).LiveTerminal);

function Blank({ children }: { children: ReactNode }): ReactNode {
  return <div className="screen">{children}</div>;
}

function SavedScreen({ sessionId }: { sessionId: string }): ReactNode {
  const { data, error } = useQuery({
    queryKey: ['sessions', sessionId, 'screen'],
    queryFn: () => client.call('GET /v1/sessions/{id}/screen', { id: sessionId }),
    refetchInterval: SLOW_POLL_INTERVAL_MS,
    gcTime: 0,
  });
  if (data?.capturedAt) return <ScreenCard text={data.text} capturedAt={data.capturedAt} wasLive={data.live} />;
  return (
    <Blank>
      {data ? (
        <Empty icon={MonitorOff} title="No screen was saved">
          <p>The timeline has all that is known of this session.</p>
        </Empty>
      ) : (
        <Pending error={error} />
      )}
    </Blank>
  );
}

type Props = { session: Session; isAlone: boolean; onLeave(): void };

/** Beside its timeline, an agent's terminal waits for a click, so that a shortcut is not typed into the agent. */
export function TerminalPane({ session, isAlone, onLeave }: Props): ReactNode {
  if (session.state === 'ended' || session.connectivity !== 'online') return <SavedScreen sessionId={session.id} />;
  const waiting = (
    <Blank>
      <Pending />
    </Blank>
  );
  if (session.state === 'starting' && !session.settingUp) return waiting;
  return (
    <LiveTerminal
      fallback={waiting}
      key={session.access}
      sessionId={session.id}
      viewOnly={session.access !== 'drive'}
      takesFocus={isAlone || !session.agent}
      onLeave={onLeave}
    />
  );
}
