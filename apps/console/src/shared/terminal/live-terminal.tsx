import type { Terminal } from '@xterm/xterm';
import { Scaling } from 'lucide-react';
import { type ReactNode, use, useEffect, useEffectEvent, useRef, useState } from 'react';
import { refresh } from '../../api/query-client.ts';
import { socketStalled } from '../../api/tab-socket.ts';
import { useStore } from '../../lib/store.ts';
import { Age } from '../../ui/age.tsx';
import { IconButton } from '../../ui/button.tsx';
import { hasKeyboard } from '../../ui/keys.ts';
import { Status } from '../../ui/status.tsx';
import { OpenPreview } from '../previews/open-preview.ts';
import { createXterm } from './create-xterm.ts';
import { KeyBar } from './key-bar.tsx';
import { linkLocalAddresses } from './local-links.ts';
import { Viewer, type ViewerState } from './viewer.ts';

/** The terminal loads late. An Enter meant for a card's Deny would choose Yes in the agent's own dialog. */
const KEEPS_FOCUS = 'input, textarea, select, [data-holds-focus], [role="log"], [role="dialog"], .dock';

function ViewerStatus({ state }: { state: ViewerState }): ReactNode {
  if (useStore(socketStalled) && state.link === 'live')
    return <Status tone="warn">No answer. Keys may be lost.</Status>;
  if (state.link === 'live' && state.mayLackKeys)
    return <Status tone="warn">Live. Some keys may be missing: check the line.</Status>;
  if (state.link === 'live') return <Status tone="good">Live</Status>;
  if (state.link === 'connecting') return <Status tone="muted">Connecting…</Status>;
  if (state.link === 'exited') return <Status tone="muted">The process has ended</Status>;
  if (state.link === 'denied') return <Status tone="bad">Access was taken back</Status>;
  if (!state.heardAt) return <Status tone="warn">Reconnecting…</Status>;
  return (
    <Status tone="warn">
      Old screen, from <Age at={state.heardAt} />. Reconnecting; keys are not sent.
    </Status>
  );
}

type Props = { sessionId: string; viewOnly: boolean; takesFocus?: boolean; onLeave(): void };

/** `onLeave` moves the focus on, and must keep its identity. */
export function LiveTerminal({ sessionId, viewOnly, takesFocus = true, onLeave }: Props): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const [state, setState] = useState<ViewerState>({ link: 'connecting' });
  const viewing = useRef<Viewer>(null);
  const terminal = useRef<Terminal>(null);
  const live = state.link === 'live';
  const openPreview = useEffectEvent(use(OpenPreview));

  useEffect(() => {
    const parent = frame.current as HTMLDivElement;
    const xterm = createXterm(parent, onLeave);
    xterm.options.disableStdin = viewOnly;
    linkLocalAddresses(xterm, (address) => openPreview(address));
    const viewer = new Viewer(sessionId, xterm, parent, setState);
    viewing.current = viewer;
    terminal.current = xterm;
    return () => {
      viewer.close();
      xterm.dispose();
    };
  }, [sessionId, viewOnly, onLeave]);

  useEffect(() => {
    if (takesFocus && !viewOnly && hasKeyboard() && !document.activeElement?.closest(KEEPS_FOCUS))
      terminal.current?.focus();
  }, [takesFocus, viewOnly]);

  // The socket cannot say why it broke. The session can: it has ended, or its machine has gone.
  useEffect(() => {
    if (state.link === 'connecting' || state.link === 'live') return;
    refresh('sessions');
    refresh('runners');
  }, [state.link]);

  return (
    <div className="screen" data-old={live ? undefined : ''}>
      <div className="screen-bar">
        <span role="status">
          <ViewerStatus state={state} />
        </span>
        {live && (
          <span className="screen-facts">
            <span className="leave-hint wide-only">
              <kbd>F6</kbd> leaves the terminal
            </span>
            {state.size.cols}×{state.size.rows}
            {viewOnly ? (
              ' · View only'
            ) : (
              <IconButton
                label="Fit the terminal to this window"
                icon={Scaling}
                onClick={() => viewing.current?.claimSize()}
              />
            )}
          </span>
        )}
      </div>
      <div className="xterm-frame" ref={frame} />
      {!viewOnly && <KeyBar xterm={terminal} viewer={viewing} live={live} />}
    </div>
  );
}
