import { setTimeout as sleep } from 'node:timers/promises';
import { createPostgresBackend, type Job, Queue, runMigrations, Worker } from 'bullmq';
import pg from 'pg';
import type { Logger } from 'pino';

/** A job is only a wake-up: it names a row, and the sweep makes it again if it is lost. */
export interface JobTarget {
  orgId: string;
  id: string;
}

export interface JobHandlers {
  sweep(): Promise<void>;
  chat(target: JobTarget): Promise<void>;
  /** The target is the run's session. */
  run(target: JobTarget): Promise<void>;
  /** The target is a notification. */
  push(target: JobTarget): Promise<void>;
}

export type WakeName = Exclude<keyof JobHandlers, 'sweep'>;

export interface Jobs {
  /** At most one job runs for a target. A wake-up that comes meanwhile runs after it. */
  wake(name: WakeName, target: JobTarget): Promise<void>;
  /** One job for each target and time. Those of different times may overlap. */
  wakeAt(name: WakeName, target: JobTarget, at: Date): Promise<void>;
  start(handlers: JobHandlers, sweepEveryMs: number): Promise<void>;
  close(): Promise<void>;
}

const QUEUE = 'farhand';
/** Jobs mostly wait, on a runner or a model. */
const CONCURRENCY = 100;
/** How long the job of a server that was killed stays locked before it is run again. */
const LOCK_MS = 6000;
const STALL_CHECK_MS = 2000;
const FORGET = { removeOnComplete: true, removeOnFail: true };

type Backend = ReturnType<typeof createPostgresBackend>;
const FETCH_RETRY_MS = 500;

/** BullMQ pauses only after a refused connection. After any other error, as from a Postgres that is starting, it spins. */
class PatientWorker extends Worker<JobTarget, void, string, Backend, number, pg.Pool> {
  protected override moveToActive(token: string, name?: string): Promise<Job<JobTarget, void, string, number>> {
    return super.moveToActive(token, name).catch(async (error: unknown) => {
      await sleep(FETCH_RETRY_MS);
      throw error;
    });
  }
}

export async function openJobs(databaseUrl: string, log: Logger): Promise<Jobs> {
  const logError = (err: unknown): void => log.warn({ err }, 'job queue error');
  // One pool for queue and worker: left to themselves they open one each.
  const connection = new pg.Pool({ connectionString: databaseUrl, max: 4, options: '-c search_path=bullmq' });
  connection.on('error', logError).on('connect', (client) => client.on('error', logError));
  const client = await connection.connect();
  await runMigrations(client).finally(() => client.release());

  const queue = new Queue(QUEUE, { connection, defaultJobOptions: FORGET }, createPostgresBackend).on(
    'error',
    logError,
  );
  let stopWorker: (() => Promise<void>) | undefined;

  return {
    async wake(name, target) {
      await queue.add(name, target, { deduplication: { id: `${name}-${target.id}`, keepLastIfActive: true } });
    },
    async wakeAt(name, target, at) {
      const deduplication = { id: `${name}-${target.id}-${at.getTime()}` };
      await queue.add(name, target, { deduplication, delay: Math.max(0, at.getTime() - Date.now()) });
    },
    async start(handlers, sweepEveryMs) {
      const worker = new PatientWorker(
        QUEUE,
        (job) => handlers[job.name as keyof JobHandlers](job.data),
        {
          connection,
          autorun: false,
          concurrency: CONCURRENCY,
          lockDuration: LOCK_MS,
          stalledInterval: STALL_CHECK_MS,
          maxStalledCount: 100,
        },
        createPostgresBackend,
      );
      worker.on('error', logError).on('failed', (job, err) => log.error({ err, job: job?.name }, 'job failed'));
      stopWorker = () => worker.close();
      // BullMQ remembers a failed first connection, and a running worker then spins on it and starves the server.
      await worker.waitUntilReady();
      worker.run().catch((err: unknown) => log.error({ err }, 'the job worker stopped'));
      await queue.upsertJobScheduler('sweep', { every: sweepEveryMs }, { name: 'sweep', opts: FORGET });
    },
    async close() {
      await stopWorker?.();
      await queue.close();
      await connection.end();
    },
  };
}
