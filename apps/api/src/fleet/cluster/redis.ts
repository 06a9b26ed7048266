import { Failure } from '@farhand/protocol';
import { Redis, type RedisOptions } from 'ioredis';
import type { Logger } from 'pino';

const RECONNECT_MS = 250;
const COMMAND_DEADLINE_MS = 3000;

/** A command fails at once while Redis is away, and is never sent a second time. */
export const FAIL_FAST: RedisOptions = {
  enableOfflineQueue: false,
  autoResendUnfulfilledCommands: false,
  maxRetriesPerRequest: 0,
  commandTimeout: COMMAND_DEADLINE_MS,
};

/** Where the nodes of one installation meet. */
export interface RedisPlace {
  url: string;
  /** Of every key and channel, so that installations can share a Redis. */
  prefix: string;
}

/** Connects once, so that a bad address fails here in one line, and from then on reconnects for ever. */
export async function connectRedis(url: string, options: RedisOptions, log: Logger): Promise<Redis> {
  const redis = new Redis(url, { lazyConnect: true, retryStrategy: () => RECONNECT_MS, ...options });
  let fault: Error | undefined;
  redis.on('error', (err: Error) => {
    // Its `command` may hold the password.
    if (!fault) log.warn({ reason: err.message }, 'Redis is not answering');
    fault = err;
  });
  redis.on('ready', () => {
    fault = undefined;
  });
  try {
    await redis.connect();
    await redis.ping();
    return redis;
  } catch (error) {
    redis.disconnect();
    const cause = (fault ?? (error as Error)).message;
    const remedy = 'Check REDIS_URL, and that Redis is running.';
    throw new Failure('unavailable', `Cannot use the Redis at ${new URL(url).host} (${cause}). ${remedy}`);
  }
}
