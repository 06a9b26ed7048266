import type { ReactNode } from 'react';
import { Fold } from '../../shared/timeline/fold.tsx';
import type { EventOf } from '../../shared/timeline/rows.ts';
import { Callout } from '../../ui/callout.tsx';

const LINES_SHOWN_OF_FAILURE = 4;

type Props = { event: EventOf<'setup.started' | 'setup.finished'>; hasTerminal: boolean };

/** A new worktree's setup command. While it runs, its output is in the terminal, if there is one. */
export function SetupEvent({ event, hasTerminal }: Props): ReactNode {
  if (event.type === 'setup.started')
    return <div className="divider">Setting up the worktree{hasTerminal && ', in the terminal'}</div>;
  const { command, exitCode, output } = event.data;
  const fold = (
    <Fold title={exitCode === 0 ? 'Set up' : 'Setup output'} preview={command}>
      <pre className="text">{output || 'It printed nothing.'}</pre>
    </Fold>
  );
  if (exitCode === 0) return fold;
  return (
    <>
      <Callout tone="bad" role="note" title={`Setup ended with code ${exitCode}`}>
        <pre className="text">{output.split('\n').slice(-LINES_SHOWN_OF_FAILURE).join('\n')}</pre>
        <p>The worktree may not be ready. Ask the agent to finish setting it up.</p>
      </Callout>
      {fold}
    </>
  );
}
