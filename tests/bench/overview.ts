import { expect, onTestFinished, test } from 'vitest';
import { seedEndedSessions } from '../support/ended-sessions.ts';
import { startStack } from '../support/stack.ts';
import { median } from './measure.ts';

const SIZES = [1000, 10_000];
const WARM_UP = 20;
const ROUNDS = 100;

async function siteWith(ended: number) {
  const stack = await startStack();
  onTestFinished(() => stack.close());
  await seedEndedSessions(stack, ended);
  await stack.sql`analyze`;
  const [first] = await Promise.all([1, 2, 3].map(() => stack.api.startSession(stack.repo.id)));
  const teammate = await stack.addMember('teammate');
  await stack.api.put(`/v1/sessions/${first.id}/shares/${teammate.userId}`, { access: 'view' });
  return { owner: stack.api, teammate: teammate.api };
}

test('the overview takes no more than twice as long with ten times the ended sessions', async () => {
  const sites = await Promise.all(SIZES.map(siteWith));
  for (const [who, open, ended] of [
    ['owner', 3, 30],
    ['teammate', 1, 0],
  ] as const) {
    const times: number[][] = sites.map(() => []);
    // The two sizes take turns, so that whatever else the machine does falls on both.
    for (let round = -WARM_UP; round < ROUNDS; round++) {
      for (const [index, site] of sites.entries()) {
        const start = performance.now();
        const { body } = await site[who].get('/v1/overview');
        if (round >= 0) times[index].push(performance.now() - start);
        expect([body.open.length, body.shelves.ended.items.length]).toEqual([open, ended]);
      }
    }
    const [small, large] = times.map(median);
    console.log(
      `${who}: ${small.toFixed(1)} ms with ${SIZES[0]}, ${large.toFixed(1)} ms with ${SIZES[1]}, ratio ${(large / small).toFixed(2)}`,
    );
    expect(large / small).toBeLessThanOrEqual(2);
  }
});
