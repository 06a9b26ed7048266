import { expect, test } from 'vitest';
import { firstUnplaced, resultsFirst } from './follow-ups.ts';

const eventsOf = (types) => types.split(' ').map((type, seq) => ({ type, seq, data: {} }));
const typesOf = (events) => events.map(({ type }) => type).join(' ');

test.each([
  ['tool.call ask.state notice agent.answered tool.result', 'tool.call notice tool.result ask.state agent.answered'],
  ['agent.answered user.message tool.call tool.result', 'agent.answered user.message tool.call tool.result'],
  ['tool.call ask.state approval.requested', 'tool.call ask.state approval.requested'],
])('%s is told as %s', (stored, told) => {
  expect(typesOf(resultsFirst(eventsOf(stored)))).toBe(told);
});

test('only news that no result has followed may have to wait', () => {
  expect(firstUnplaced(eventsOf('ask.state tool.call notice ask.state notice'))).toMatchObject({ seq: 3 });
  expect(firstUnplaced(eventsOf('tool.call ask.state tool.result'))).toBeUndefined();
});
