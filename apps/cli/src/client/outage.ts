import { setTimeout as sleep } from 'node:timers/promises';
import { type ErrorCode, Failure } from '@farhand/protocol';

/** Long enough for a server to be upgraded. */
const OUTAGE_LIMIT_MS = 10 * 60_000;
const RETRY_MS = 1000;
const PASSING: ErrorCode[] = ['unavailable', 'rate_limited', 'internal'];

/** Whether the same request may well succeed in a moment. */
export function mayPass(error: unknown): error is Failure {
  return error instanceof Failure && PASSING.includes(error.code);
}

/** Repeats requests that are safe to repeat while the server is away, and says so once. */
export async function throughOutage<Value>(
  request: () => Promise<Value>,
  isPassing: (error: unknown) => boolean = mayPass,
): Promise<Value> {
  let giveUpAt: number | undefined;
  for (; ; await sleep(RETRY_MS)) {
    try {
      return await request();
    } catch (error) {
      if (!isPassing(error) || performance.now() > (giveUpAt ?? Infinity)) throw error;
      if (giveUpAt === undefined) console.error('The server is not answering. Trying again.');
      giveUpAt ??= performance.now() + OUTAGE_LIMIT_MS;
    }
  }
}

/** For a request with an id of its own. A refusal stands, but one that got no answer may have been carried out. */
export function repeatIfCut<Value>(request: () => Promise<Value>): Promise<Value> {
  return throughOutage(request, (error) => error instanceof Failure && error.code === 'unavailable');
}
