import { expect, test, vi } from 'vitest';
import { sweep } from './sweep.ts';

test('orgs whose sweep is stuck hold up no other, and are not swept twice at once', async () => {
  const stuck = ['a', 'b', 'c', 'd', 'e'];
  const entered = [];
  const db = {
    identity: { select: () => ({ from: async () => [...stuck, 'quick'].map((orgId) => ({ orgId })) }) },
    withOrg(orgId) {
      entered.push(orgId);
      return stuck.includes(orgId) ? new Promise(() => {}) : Promise.resolve([]);
    },
  };
  const services = {
    db,
    config: { idleSeconds: 60 },
    bus: { wake: vi.fn() },
    log: { error: vi.fn() },
    stopping: new AbortController().signal,
  };
  for (const _ of ['first', 'second']) {
    void sweep(services);
    await expect.poll(() => services.bus.wake, { timeout: 10_000 }).toHaveBeenCalled();
    services.bus.wake.mockClear();
    expect(entered.splice(0).includes('quick')).toBe(true);
  }
  await sweep(services);
  expect(new Set(entered)).toEqual(new Set(['quick']));
});
