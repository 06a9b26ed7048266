import { setTimeout as sleep } from 'node:timers/promises';
import type { NodeLock } from '@farhand/db';
import { Queue, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Logger } from 'pino';
import { type JobStore, QUEUE, REMOVE_WHEN_DONE } from '../../platform/jobs.ts';
import { connectRedis, type RedisPlace } from './redis.ts';

const CLAIM_RETRY_MS = 250;

/** Emptying Redis also empties BullMQ's locks, so it is Postgres that keeps two jobs for one target apart. */
function oneAtATime(lock: NodeLock, stopping: AbortSignal): (name: string, work: () => Promise<void>) => Promise<void> {
  // Postgres lets a connection take its own lock twice.
  const here = new Set<string>();
  const pause = (): Promise<void> => sleep(CLAIM_RETRY_MS, undefined, { signal: stopping });
  return async (name, work) => {
    while (here.has(name)) await pause();
    here.add(name);
    try {
      while (!(await lock.claim(name))) await pause();
      await work().finally(() => lock.unclaim(name));
    } finally {
      here.delete(name);
    }
  };
}

type Parts = { place: RedisPlace; redis: Redis; lock: NodeLock; stopping: AbortSignal; log: Logger };

/** Jobs are added through `redis`, which fails fast, while the worker's own connection waits for Redis to come back. */
export function redisJobStore({ place, redis, lock, stopping, log }: Parts): JobStore {
  const prefix = `${place.prefix}:jobs`;
  const queue = new Queue(QUEUE, { connection: redis, prefix, defaultJobOptions: REMOVE_WHEN_DONE });
  const alone = oneAtATime(lock, stopping);
  let connection: Redis | undefined;
  return {
    queue: queue.on('error', (err) => log.debug({ reason: err.message }, 'job queue error')),
    async openWorker(processor, options) {
      connection = await connectRedis(place.url, { maxRetriesPerRequest: null }, log);
      const process: typeof processor = (job) => alone(`${job.name}:${job.data.id}`, () => processor(job));
      return new Worker(QUEUE, process, { ...options, connection, prefix });
    },
    mayLoseJobs: true,
    close: async () => connection?.disconnect(),
  };
}
