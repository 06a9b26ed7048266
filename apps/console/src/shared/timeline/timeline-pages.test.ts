import { expect, test, vi } from 'vitest';
import { Timeline } from './timeline.ts';

vi.mock('../../api/query-client.ts', () => ({}));
vi.mock('../../api/reconnecting-socket.ts', () => ({ ReconnectingSocket: class {} }));
// A timeline of 400 events so large that a page ends after five.
vi.mock('../../api/client.ts', () => ({
  client: {
    async call(_, { query: { after, before } }) {
      const first = after === undefined ? Math.min(401, before) - 5 : after + 1;
      return { items: [0, 1, 2, 3, 4].map((step) => ({ seq: first + step })) };
    },
  },
}));

test('a search hit far back is reached though pages end early', async () => {
  const timeline = new Timeline({ kind: 'sessions', id: 'id' });
  timeline.follow({ at: 150 });
  await expect.poll(() => timeline.get().events).toBeDefined();
  expect(timeline.get().hit?.event.seq).toBe(150);
  expect(timeline.get().events.map(({ seq }) => seq)).toEqual([145, 146, 147, 148, 149, 150, 151, 152, 153, 154]);
});
