import { setTimeout as sleep } from 'node:timers/promises';
import type { Job, Processor, Queue, Worker, WorkerOptions } from 'bullmq';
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

/** Where BullMQ keeps its jobs: Postgres for one node, and Redis for several. */
export interface JobStore {
  queue: Pick<Queue, 'add' | 'upsertJobScheduler' | 'getJobScheduler' | 'close'>;
  openWorker(
    processor: Processor<JobTarget, void>,
    options: Omit<WorkerOptions, 'connection'>,
  ): Promise<Pick<Worker, 'run' | 'close' | 'waitUntilReady'> & NodeJS.EventEmitter>;
  /** Whether the store can lose what it holds, as a Redis that is emptied does. */
  forgetful: boolean;
  close(): Promise<void>;
}

export const QUEUE = 'farhand';
export const FORGET = { removeOnComplete: true, removeOnFail: true };

const WORKER = {
  autorun: false,
  /** Jobs mostly wait, on a runner or a model. */
  concurrency: 100,
  /** How long the job of a server that was killed stays locked before it is run again. */
  lockDuration: 6000,
  stalledInterval: 2000,
  maxStalledCount: 100,
};
const SCHEDULE_CHECK_MS = 2000;
/** Jobs are told to stop before this starts. One that has not ended by then is taken up by the next node. */
const CLOSE_DEADLINE_MS = 10_000;

export function jobsIn(store: JobStore, log: Logger): Jobs {
  const { queue } = store;
  const logError = (err: unknown): void => log.warn({ err }, 'job queue error');
  let stopWorker: (() => Promise<void>) | undefined;
  let scheduleCheck: NodeJS.Timeout | undefined;

  return {
    async wake(name, target) {
      await queue.add(name, target, { deduplication: { id: `${name}-${target.id}`, keepLastIfActive: true } });
    },
    async wakeAt(name, target, at) {
      const deduplication = { id: `${name}-${target.id}-${at.getTime()}` };
      await queue.add(name, target, { deduplication, delay: Math.max(0, at.getTime() - Date.now()) });
    },
    async start(handlers, sweepEveryMs) {
      const worker = await store.openWorker((job) => handlers[job.name as keyof JobHandlers](job.data), WORKER);
      worker.on('error', logError);
      worker.on('failed', (job: Job | undefined, err: Error) => log.error({ err, job: job?.name }, 'job failed'));
      stopWorker = () => worker.close();
      // BullMQ remembers a failed first connection, and a running worker then spins on it and starves the server.
      await worker.waitUntilReady();
      worker.run().catch((err: unknown) => log.error({ err }, 'the job worker stopped'));

      const schedule = (): Promise<unknown> =>
        queue.upsertJobScheduler('sweep', { every: sweepEveryMs }, { name: 'sweep', opts: FORGET });
      await schedule();
      // A new schedule sweeps at once, which makes every other lost job again.
      const restore = async (): Promise<unknown> => (await queue.getJobScheduler('sweep')) ?? schedule();
      const logMiss = (err: unknown): void => log.debug({ err }, 'the schedule could not be checked');
      if (store.forgetful) scheduleCheck = setInterval(() => restore().catch(logMiss), SCHEDULE_CHECK_MS);
    },
    async close() {
      clearInterval(scheduleCheck);
      await Promise.race([stopWorker?.(), sleep(CLOSE_DEADLINE_MS, undefined, { ref: false })]);
      await queue.close().catch(logError);
      await store.close();
    },
  };
}
