import type { Logger } from 'pino';
import { type Jobs, jobsIn } from '../platform/jobs.ts';
import { postgresJobStore } from '../platform/postgres-jobs.ts';
import { RateLimits } from '../platform/rate-limits.ts';
import type { Fleet } from './context.ts';

/** All that differs between a node alone and one of several. */
export interface Backend {
  jobs: Jobs;
  limits: RateLimits;
  /** Resolves once this node knows what the others hold. `onBreak` is called when one has gone, or this one was cut off. */
  join(services: Fleet, onBreak: () => void): Promise<void>;
  /** Whether the other nodes can be reached. */
  reachable(): Promise<boolean>;
  close(): Promise<void>;
}

export async function singleNodeBackend(databaseUrl: string, log: Logger): Promise<Backend> {
  return {
    jobs: jobsIn(await postgresJobStore(databaseUrl, log), log),
    limits: new RateLimits(),
    join: async () => {},
    reachable: async () => true,
    close: async () => {},
  };
}
