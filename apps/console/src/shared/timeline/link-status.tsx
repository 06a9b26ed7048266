import type { ReactNode } from 'react';
import { Status, type StatusWords } from '../../ui/status.tsx';
import type { TimelineState } from './timeline.ts';

const WORDS: Record<TimelineState['link'], StatusWords> = {
  connecting: { tone: 'muted', label: 'Connecting…' },
  following: { tone: 'good', label: 'Following' },
  reconnecting: { tone: 'warn', label: 'Reconnecting…' },
  stopped: { tone: 'muted', label: 'Stopped' },
  denied: { tone: 'bad', label: 'Access was taken back' },
};

type Props = Pick<TimelineState, 'link'> & { pausedStatus?: StatusWords };

/** Whether the timeline's socket is connected. While it is, `pausedStatus` says why nothing new will come. */
export function LinkStatus({ link, pausedStatus }: Props): ReactNode {
  const { tone, label } = (link === 'following' && pausedStatus) || WORDS[link];
  return (
    <span role="status" className="link-status">
      <Status tone={tone}>{label}</Status>
    </span>
  );
}
