import type { ReactNode } from 'react';

export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'muted';
export type StatusWords = { tone: Tone; label: string };

/** For a state that is out of date, or that a newer server has and this page does not know. */
export const UNKNOWN_STATUS: StatusWords = { tone: 'muted', label: 'Unknown' };

export function Status({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="status" data-tone={tone}>
      <span className="dot" />
      <span>{children}</span>
    </span>
  );
}
