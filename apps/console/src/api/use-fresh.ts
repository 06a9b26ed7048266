import { SILENCE_LIMIT_MS } from '@farhand/protocol';
import { useClock } from '../ui/clock.ts';

/** A cached answer may say "online" only while the server keeps confirming it. */
export function useFresh(query: { isError: boolean; dataUpdatedAt: number }): boolean {
  const recent = useClock((now) => now - query.dataUpdatedAt < SILENCE_LIMIT_MS);
  return recent && !query.isError;
}
