import type { ReactNode } from 'react';
import { useClock } from '../lib/clock.ts';

function describeAge(ms: number, toTheMinute = false): string {
  const seconds = Math.floor(ms / 1000);
  if (seconds < (toTheMinute ? 60 : 10)) return 'just now';
  if (seconds < 60) return `${seconds - (seconds % 10)} s ago`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ago`;
  const hours = Math.floor(seconds / 3600);
  return hours < 48 ? `${hours} h ago` : `${Math.floor(hours / 24)} days ago`;
}

/** How long ago, kept current, with the exact time on hover. */
export function Age({ at, toTheMinute }: { at: string | number; toTheMinute?: boolean }): ReactNode {
  const date = new Date(at);
  const age = useClock((now) => describeAge(now - date.getTime(), toTheMinute));
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {age}
    </time>
  );
}
