import type { Logger } from 'pino';
import type { Services } from './context.ts';
import { type Jobs, jobsIn } from './jobs.ts';
import { postgresJobStore } from './postgres-jobs.ts';
import { RateLimits } from './rate-limits.ts';

/** All that differs between a node alone and one of several. */
export interface Backend {
  jobs: Jobs;
  limits: RateLimits;
  /** Resolves once this node knows what the others hold. */
  join(services: Services): Promise<void>;
  /** Whether the other nodes can be reached. */
  reachable(): Promise<boolean>;
  close(): Promise<void>;
}

export async function soleBackend(databaseUrl: string, log: Logger): Promise<Backend> {
  return {
    jobs: jobsIn(await postgresJobStore(databaseUrl, log), log),
    limits: new RateLimits(),
    join: async () => {},
    reachable: async () => true,
    close: async () => {},
  };
}
