import type { ReactNode } from 'react';
import { Status, type StatusWords } from '../ui/status.tsx';
import type { TimelineState } from './timeline.ts';

const WORDS: Record<TimelineState['link'], StatusWords> = {
  connecting: { tone: 'muted', label: 'Connecting…' },
  following: { tone: 'good', label: 'Following' },
  reconnecting: { tone: 'warn', label: 'Reconnecting…' },
};

/** Whether this page hears the server's beats. */
export function LinkStatus({ link }: Pick<TimelineState, 'link'>): ReactNode {
  return (
    <span role="status">
      <Status tone={WORDS[link].tone}>{WORDS[link].label}</Status>
    </span>
  );
}
