import type { ReactNode } from 'react';

export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'muted';
export type StatusWords = { tone: Tone; label: string };

export function Status({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="status" data-tone={tone}>
      <span className="dot" />
      <span>{children}</span>
    </span>
  );
}
