import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import type { Api } from './api.ts';

/** Once a year, about half a year from now, so that no real time of it passes in a test. */
export const FAR_OFF = `0 0 1 ${((new Date().getUTCMonth() + 6) % 12) + 1} *`;

/** A new schedule, as its owner sees it. `sql` reaches its server's database. */
export async function addSchedule(api: Api, sql, settings: object) {
  const body = { cron: FAR_OFF, timeZone: 'UTC', objective: 'Update the dependencies', ...settings };
  const { id } = await api.call('POST /v1/schedules', { body });
  const firings = () => api.list('GET /v1/schedules/{id}/firings', { id });
  return {
    id,
    firings,
    read: () => api.call('GET /v1/schedules/{id}', { id }),
    run: (requestId = randomUUID()) => api.post(`/v1/schedules/${id}/run`, { id: requestId }),
    /** Moves its next time, and has the server look at it as after any change. */
    async dueIn(ms: number) {
      await sql`update schedules set next_at = ${new Date(Date.now() + ms)} where id = ${id}`;
      await api.call('PATCH /v1/schedules/{id}', { id, body: {} });
    },
    /** Waits until its newest firing is like this, and returns that. */
    async newest(like: object) {
      await expect.poll(async () => (await firings())[0]).toMatchObject(like);
      return (await firings())[0];
    },
  };
}
