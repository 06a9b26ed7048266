import { SILENCE_LIMIT_MS } from '@farhand/protocol';
import { useClock } from '../lib/clock.ts';
import { useStore } from '../lib/store.ts';
import { serverReachable } from './server.ts';

/** Whether a query's answer was confirmed recently enough to show a live state, such as "online". */
export function useFresh(query: { isError: boolean; dataUpdatedAt: number }): boolean {
  const recent = useClock((now) => now - query.dataUpdatedAt < SILENCE_LIMIT_MS);
  return useStore(serverReachable) && recent && !query.isError;
}
