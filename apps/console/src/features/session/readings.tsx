import './readings.css';
import type { Session } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { Limits } from './limits.tsx';
import { Setting } from './setting.tsx';

/** What the engine last reported of itself. */
export function Readings({ session }: { session: Session }): ReactNode {
  return (
    <div className="readings">
      <Setting session={session} kind="model" />
      <Setting session={session} kind="mode" />
      <Limits session={session} />
    </div>
  );
}
