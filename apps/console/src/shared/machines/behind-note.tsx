import type { Runner } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { Command } from '../../ui/command.tsx';
import { useIsMe } from '../people/access.ts';

/** Nothing, unless the machine is behind the server. Only its owner can upgrade it, so only they get the command. */
export function BehindNote({ runner }: { runner: Runner }): ReactNode {
  const mine = useIsMe(runner.ownerId);
  if (!runner.upgrade) return null;
  return (
    <div className="behind-note">
      <p>
        <strong data-tone="warn">Behind the server.</strong> It has{' '}
        {runner.version ? `Farhand ${runner.version}` : 'an older Farhand'}.{' '}
        {mine ? 'Run this on it. Its sessions keep running.' : 'Its owner can upgrade it.'}
      </p>
      {mine && <Command>{runner.upgrade}</Command>}
    </div>
  );
}
