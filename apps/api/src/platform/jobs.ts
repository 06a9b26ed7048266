import { setTimeout as sleep } from 'node:timers/promises';
import { FairQueue } from '@farhand/db';
import type { Job, Processor, Queue, Worker, WorkerOptions } from 'bullmq';
import type { Logger } from 'pino';
import { JobSlots, type JobTarget } from './job-slots.ts';
import { onClockJump } from './sleep-clock.ts';

/** A feature's own kind of job. `app/` says what handles it. */
export interface JobKind {
  name: string;
  /** How many run at once on each node. One org gets half at most. */
  slots: number;
}

export interface JobHandlers {
  sweep(): Promise<void>;
  kinds: [JobKind, (target: JobTarget) => Promise<void>][];
}

export interface Jobs {
  /**
   * At most one job runs for a target, and a wake-up that comes meanwhile runs after it. With `at`, there is one job for
   * each target and time, and those of different times may overlap.
   */
  wake(kind: JobKind, target: JobTarget, at?: Date): Promise<void>;
  start(handlers: JobHandlers, sweepEveryMs: number): Promise<void>;
  close(): Promise<void>;
}

/** Where BullMQ keeps its jobs: Postgres for one node, and Redis for several. */
export interface JobStore {
  queue: Pick<Queue, 'add' | 'upsertJobScheduler' | 'getJobScheduler' | 'removeJobScheduler' | 'close'>;
  openWorker(
    processor: Processor<JobTarget, void>,
    options: Omit<WorkerOptions, 'connection'>,
  ): Promise<Pick<Worker, 'run' | 'close' | 'waitUntilReady'> & NodeJS.EventEmitter>;
  /** Whether the store can lose what it holds, as a Redis that is emptied does. */
  mayLoseJobs: boolean;
  close(): Promise<void>;
}

export const QUEUE = 'farhand';
export const REMOVE_WHEN_DONE = { removeOnComplete: true, removeOnFail: true };

/** Queueing is shared too, or one org's thousand wake-ups would all be ahead of another's one. */
const ADDS_AT_ONCE = 4;
/** A job that was woken for a free slot may go to another node, and leave that slot unused. */
const SLOT_CHECK_MS = 250;

const WORKER = {
  autorun: false,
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
  let stopWatchingClock: (() => void) | undefined;
  let scheduleCheck: NodeJS.Timeout | undefined;
  let slotCheck: NodeJS.Timeout | undefined;
  const adds = new FairQueue(ADDS_AT_ONCE);
  const unsent = new Set<string>();
  const running = new Map<string, { slots: JobSlots; handle(target: JobTarget): Promise<void> }>();

  async function wake({ name }: JobKind, target: JobTarget, at?: Date): Promise<void> {
    const id = at ? `${name}-${target.id}-${at.getTime()}` : `${name}-${target.id}`;
    // A wake-up that has yet to be sent, or that waits for a slot, stands for any later one like it.
    if (unsent.has(id) || (!at && running.get(name)?.slots.isWaiting(target))) return;
    unsent.add(id);
    const release = await adds.take(target.orgId);
    unsent.delete(id);
    const options = at
      ? { deduplication: { id }, delay: Math.max(0, at.getTime() - Date.now()) }
      : { deduplication: { id, keepLastIfActive: true } };
    await queue.add(name, target, options).finally(release);
  }

  return {
    wake,
    async start({ sweep, kinds }, sweepEveryMs) {
      for (const [kind, handle] of kinds)
        running.set(kind.name, {
          handle,
          slots: new JobSlots(kind.slots, (target) => wake(kind, target).catch(logError)),
        });
      const process = async ({ name, data }: Job<JobTarget>): Promise<void> => {
        const kind = running.get(name);
        await (name === 'sweep' ? sweep() : kind?.slots.run(data, kind.handle));
      };
      // More than all the slots, so that a worker is always free for the sweep or for an org that has none.
      const concurrency = kinds.reduce((sum, [kind]) => sum + kind.slots, 10);
      const worker = await store.openWorker(process, { ...WORKER, concurrency });
      slotCheck = setInterval(() => {
        for (const { slots } of running.values()) void slots.wakeNext();
      }, SLOT_CHECK_MS);
      worker.on('error', logError);
      worker.on('failed', (job: Job | undefined, err: Error) => log.error({ err, job: job?.name }, 'job failed'));
      stopWorker = () => worker.close();
      // BullMQ remembers a failed first connection, and a running worker then spins on it and starves the server.
      await worker.waitUntilReady();
      worker.run().catch((err: unknown) => log.error({ err }, 'the job worker stopped'));

      const schedule = (): Promise<unknown> =>
        queue.upsertJobScheduler('sweep', { every: sweepEveryMs }, { name: 'sweep', opts: REMOVE_WHEN_DONE });
      /** A new schedule sweeps at once, which makes every other lost job again. */
      async function restore(): Promise<void> {
        const found = await queue.getJobScheduler('sweep');
        // After the clock is set back, the next sweep would be hours away.
        const isTooLate = (found?.next ?? 0) > Date.now() + 2 * sweepEveryMs;
        if (isTooLate) await queue.removeJobScheduler('sweep');
        if (!found || isTooLate) await schedule();
      }
      await schedule();
      await restore();
      const check = (): unknown => restore().catch((err) => log.debug({ err }, 'the schedule could not be checked'));
      stopWatchingClock = onClockJump(check);
      if (store.mayLoseJobs) scheduleCheck = setInterval(check, SCHEDULE_CHECK_MS);
    },
    async close() {
      stopWatchingClock?.();
      clearInterval(scheduleCheck);
      clearInterval(slotCheck);
      await Promise.race([stopWorker?.(), sleep(CLOSE_DEADLINE_MS, undefined, { ref: false })]);
      await queue.close().catch(logError);
      await store.close();
    },
  };
}
