import { setTimeout as sleep } from 'node:timers/promises';

/** The result if it comes in that time, and otherwise undefined. The work goes on either way. */
export async function resultWithin<Value>(ms: number, work: Promise<Value>): Promise<Value | undefined> {
  const timer = new AbortController();
  const late = sleep(ms, undefined, { signal: timer.signal, ref: false }).catch(() => undefined);
  return Promise.race([work, late]).finally(() => timer.abort());
}
