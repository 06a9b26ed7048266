import { expect, test } from 'vitest';
import { BusyOrgThrottle } from './busy-org-throttle.ts';

const waitsOf = (throttle, orgId, count) => Array.from({ length: count }, () => throttle.start(orgId)).filter(Boolean);

test('an org that has the node to itself never waits', () => {
  expect(waitsOf(new BusyOrgThrottle(), 'busy', 1000)).toEqual([]);
});

test('beside others, only the org that starts most transactions waits, and it does go on', async () => {
  const throttle = new BusyOrgThrottle();
  expect(waitsOf(throttle, 'quiet', 5)).toEqual([]);
  const waits = waitsOf(throttle, 'busy', 80);
  expect(waits).toHaveLength(20);
  expect(waitsOf(throttle, 'quiet', 5)).toEqual([]);
  await Promise.all(waits);
});
