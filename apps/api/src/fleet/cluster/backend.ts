import type { NodeLock } from '@farhand/db';
import type { Logger } from 'pino';
import { jobsIn } from '../../platform/jobs.ts';
import { RateLimits } from '../../platform/rate-limits.ts';
import type { Backend } from '../backend.ts';
import { Cluster } from './cluster.ts';
import { NodeChannel } from './node-channel.ts';
import { connectRedis, FAIL_FAST } from './redis.ts';
import { redisJobStore } from './redis-jobs.ts';

export async function redisBackend(url: string, lock: NodeLock, stopping: AbortSignal, log: Logger): Promise<Backend> {
  const place = { url, prefix: `farhand:${lock.installation}` };
  const redis = await connectRedis(url, FAIL_FAST, log);
  const channel = await NodeChannel.connect(place, log).catch((error: unknown) => {
    redis.disconnect();
    throw error;
  });
  let cluster: Cluster | undefined;
  return {
    jobs: jobsIn(redisJobStore({ place, redis, lock, stopping, log }), log),
    limits: new RateLimits({ redis, prefix: place.prefix }),
    join(services, onBreak) {
      cluster = new Cluster(services, channel, onBreak);
      return cluster.join();
    },
    reachable: async () => channel.joined && redis.ping().then(Boolean, () => false),
    async close() {
      await cluster?.leave();
      channel.close();
      redis.disconnect();
    },
  };
}
