import { randomUUID } from 'node:crypto';
import { lockNode } from '@farhand/db';
import { pino } from 'pino';
import { expect, it, onTestFinished } from 'vitest';
import { singleNodeBackend } from '../../apps/api/src/fleet/backend.ts';
import { redisBackend } from '../../apps/api/src/fleet/cluster/backend.ts';
import { createDatabase } from '../support/database.ts';
import { describeWithRedis, startRedis } from './support/redis.ts';

const log = pino({ level: 'silent' });
const SLOW_JOBS = 130;

async function onRedis(databaseUrl) {
  const [redis, lock] = await Promise.all([startRedis(), lockNode(databaseUrl, { secret: 's', shared: true })]);
  const backend = await redisBackend(redis.url, lock, new AbortController().signal, log);
  return { ...backend, close: () => backend.close().then(lock.release).then(redis.close) };
}

describeWithRedis("one org's slow jobs", () => {
  it.for([
    ['Postgres', (databaseUrl) => singleNodeBackend(databaseUrl, log)],
    ['Redis', onRedis],
  ])("hold up neither another org's nor the sweep, and all run in the end, on %s", async ([, open]) => {
    const database = await createDatabase();
    const { jobs, close } = await open(database.url);
    let release;
    const released = new Promise((resolve) => {
      release = resolve;
    });
    onTestFinished(async () => {
      release();
      await jobs.close().then(close).then(database.drop);
    });
    const ended = [];
    const kinds = [
      { name: 'many', slots: 200 },
      { name: 'some', slots: 100 },
      { name: 'few', slots: 2 },
    ];
    const handlers = kinds.map((kind) => [
      kind,
      async ({ orgId }) => {
        if (orgId === 'slow') await released;
        ended.push(`${orgId} ${kind.name}`);
      },
    ]);
    let sweeps = 0;
    await jobs.start({ kinds: handlers, sweep: async () => sweeps++ }, 500);
    const wakeEach = (orgId) => kinds.map((kind) => jobs.wake(kind, { orgId, id: randomUUID() }));

    await Promise.all(Array.from({ length: SLOW_JOBS }, () => wakeEach('slow')).flat());
    await Promise.all(wakeEach('other'));
    await expect.poll(() => ended.toSorted()).toEqual(kinds.map(({ name }) => `other ${name}`).sort());
    const swept = sweeps;
    await expect.poll(() => sweeps).toBeGreaterThan(swept);
    release();
    await expect.poll(() => ended.length).toBe(kinds.length * (SLOW_JOBS + 1));
  });
});
