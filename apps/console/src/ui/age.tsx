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

function describeWait(ms: number): string {
  const minutes = Math.round(ms / 60_000);
  if (minutes < 60) return `in ${minutes || 'under 1'} min`;
  const hours = Math.round(minutes / 60);
  return hours < 48 ? `in ${hours} h` : `in ${Math.round(hours / 24)} days`;
}

const LOCAL_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** A time in the reader's zone, and how far off it is. One that `isPast` stays so where the reader's clock is slow. */
export function Moment({ at, isPast }: { at: string | number; isPast?: boolean }): ReactNode {
  const date = new Date(at);
  const distance = useClock((now) => {
    const age = now - date.getTime();
    return age < 0 && !isPast ? describeWait(-age) : describeAge(age, true);
  });
  return (
    <>
      {LOCAL_TIME.format(date)} (<time dateTime={date.toISOString()}>{distance}</time>)
    </>
  );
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
