import { SILENCE_LIMIT_MS } from '@farhand/protocol';
import { useClock } from '../lib/clock.ts';

/** Whether a query's answer is recent enough to show a live state, such as "online". */
export function useFresh(query: { isError: boolean; dataUpdatedAt: number }): boolean {
  const recent = useClock((now) => now - query.dataUpdatedAt < SILENCE_LIMIT_MS);
  return recent && !query.isError;
}
