import { useSyncExternalStore } from 'react';
import { Store } from './store.ts';

const TICK_MS = 1000;
const clock = new Store(Date.now());
const tick = (): void => clock.set(Date.now());
setInterval(tick, TICK_MS);
document.addEventListener('visibilitychange', tick);

/** Renders again only when what `read` makes of the time changes. */
export function useClock<Value extends string | boolean>(read: (now: number) => Value): Value {
  return useSyncExternalStore(clock.subscribe, () => read(clock.get()));
}
