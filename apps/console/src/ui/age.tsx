import type { ReactNode } from 'react';
import { useClock } from './clock.ts';

function describeAge(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  if (seconds < 10) return 'just now';
  if (seconds < 60) return `${seconds - (seconds % 10)} s ago`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ago`;
  const hours = Math.floor(seconds / 3600);
  return hours < 48 ? `${hours} h ago` : `${Math.floor(hours / 24)} days ago`;
}

/** How long ago, kept current, with the exact time on hover. */
export function Age({ at }: { at: string | number }): ReactNode {
  const date = new Date(at);
  const age = useClock((now) => describeAge(now - date.getTime()));
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {age}
    </time>
  );
}
