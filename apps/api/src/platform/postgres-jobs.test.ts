import { expect, onTestFinished, test, vi } from 'vitest';
import { createDatabase } from '../../../../tests/support/database.ts';
import { jobsIn } from './jobs.ts';
import { postgresJobStore } from './postgres-jobs.ts';

test('the worker pauses between fetches that fail', async () => {
  const database = await createDatabase();
  const failedAt: number[] = [];
  const log = { warn: () => failedAt.push(performance.now()), error: vi.fn() } as never;
  const jobs = jobsIn(await postgresJobStore(database.url, log), log);
  onTestFinished(() => jobs.close().then(() => database.drop()));
  await database.sql`drop function bullmq.move_to_active`;
  await jobs.start({ sweep: vi.fn(), kinds: [] }, 60_000);
  await expect.poll(() => failedAt.length).toBeGreaterThanOrEqual(3);
  expect(Number(failedAt[2]) - Number(failedAt[0])).toBeGreaterThan(900);
});
