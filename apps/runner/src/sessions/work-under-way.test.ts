import { expect, it } from 'vitest';
import { workUnderWay } from './work-under-way.ts';

it('does not take the gap between a job and the turn that it wakes for rest', async () => {
  const activities = ['idle', 'working'];
  const session = {
    observe: async () => ({}),
    engine: { runningJob: () => undefined },
    status: () => ({ activity: activities.shift() }),
  };
  expect(await workUnderWay(session as never)).toBe('turn');
});
