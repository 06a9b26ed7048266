import { setTimeout as sleep } from 'node:timers/promises';
import { createPostgresBackend, type Job, Queue, runMigrations, Worker } from 'bullmq';
import type pg from 'pg';
import type { Logger } from 'pino';
import { openJobPool } from './job-pool.ts';
import type { JobTarget } from './job-slots.ts';
import { type JobStore, QUEUE, REMOVE_WHEN_DONE } from './jobs.ts';

type Backend = ReturnType<typeof createPostgresBackend>;
const FETCH_RETRY_MS = 500;

/** BullMQ pauses only after a refused connection. After any other error, as from a Postgres that is starting, it spins. */
class PausingWorker extends Worker<JobTarget, void, string, Backend, number, pg.Pool> {
  protected override moveToActive(token: string, name?: string): Promise<Job<JobTarget, void, string, number>> {
    return super.moveToActive(token, name).catch(async (error: unknown) => {
      await sleep(FETCH_RETRY_MS);
      throw error;
    });
  }
}

export async function postgresJobStore(databaseUrl: string, log: Logger): Promise<JobStore> {
  const logError = (err: unknown): void => log.warn({ err }, 'job queue error');
  // One pool for queue and worker: left to themselves they open one each.
  const connection = await openJobPool(databaseUrl, logError);
  const client = await connection.connect();
  await runMigrations(client).finally(() => client.release());

  const queue = new Queue(QUEUE, { connection, defaultJobOptions: REMOVE_WHEN_DONE }, createPostgresBackend);
  return {
    queue: queue.on('error', logError) as unknown as JobStore['queue'],
    openWorker: async (processor, options) =>
      new PausingWorker(QUEUE, processor, { ...options, connection }, createPostgresBackend) as never,
    mayLoseJobs: false,
    close: () => connection.end(),
  };
}
