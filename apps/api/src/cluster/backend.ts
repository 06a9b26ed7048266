import type { NodeLock } from '@farhand/db';
import type { Logger } from 'pino';
import type { Backend } from '../platform/backend.ts';
import { jobsIn } from '../platform/jobs.ts';
import { RateLimits } from '../platform/rate-limits.ts';
import { Cluster } from './cluster.ts';
import { Mesh } from './mesh.ts';
import { connectRedis, FAIL_FAST } from './redis.ts';
import { redisJobStore } from './redis-jobs.ts';

export async function redisBackend(url: string, lock: NodeLock, stopping: AbortSignal, log: Logger): Promise<Backend> {
  const place = { url, prefix: `farhand:${lock.installation}` };
  const redis = await connectRedis(url, FAIL_FAST, log);
  const mesh = await Mesh.connect(place, log).catch((error: unknown) => {
    redis.disconnect();
    throw error;
  });
  let cluster: Cluster | undefined;
  return {
    jobs: jobsIn(redisJobStore({ place, redis, lock, stopping, log }), log),
    limits: new RateLimits({ redis, prefix: place.prefix }),
    join(services) {
      cluster = new Cluster(services, mesh);
      return cluster.join();
    },
    reachable: async () => mesh.joined && redis.ping().then(Boolean, () => false),
    async close() {
      await cluster?.leave();
      mesh.close();
      redis.disconnect();
    },
  };
}
