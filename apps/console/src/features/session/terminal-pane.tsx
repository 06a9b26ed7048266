import '../../shared/terminal/terminal.css';
import type { Session } from '@farhand/protocol';
import { SquareTerminal } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { Empty, Pending } from '../../ui/empty.tsx';
import { lazyComponent } from '../../ui/lazy-component.tsx';
import { SavedScreen } from './lazy-parts.ts';

const LiveTerminal = lazyComponent(async () => (await import('../../shared/terminal/live-terminal.tsx')).LiveTerminal);

type Props = { session: Session; isCopy: boolean; isAlone: boolean; onLeave(): void };

/** Beside its timeline, an agent's terminal waits for a click, so that a shortcut is not typed into the agent. */
export function TerminalPane({ session, isCopy, isAlone, onLeave }: Props): ReactNode {
  const willBeLive = isCopy && session.state !== 'ended';
  useEffect(() => {
    if (willBeLive) LiveTerminal.preload();
  }, [willBeLive]);
  if (isCopy) {
    return (
      <div className="screen">
        <Empty icon={SquareTerminal} title="A copy has no terminal">
          <p>It shows when the server answers.</p>
        </Empty>
      </div>
    );
  }
  if (session.state === 'ended' || session.connectivity !== 'online') return <SavedScreen sessionId={session.id} />;
  const waiting = (
    <div className="screen">
      <Pending />
    </div>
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
