import { expect, it } from 'vitest';
import { toRows } from './rows.ts';

const timeline = (...bodies) => bodies.map(([type, data], index) => ({ seq: index + 1, at: '', type, data }));

it('joins a result to its call, and keeps one whose call is on an older page', () => {
  const events = timeline(
    ['tool.result', { callId: 'a' }],
    ['tool.call', { callId: 'b' }],
    ['tool.result', { callId: 'b' }],
  );
  expect(toRows(events)).toEqual([{ event: events[0] }, { event: events[1], result: events[2] }]);
});

it('shows an unconfirmed message with its text, until late evidence delivers it', () => {
  const events = timeline(
    ['message.state', { id: 'm', state: 'queued', text: 'go on' }],
    ['message.state', { id: 'm', state: 'unconfirmed' }],
    ['message.state', { id: 'm', state: 'delivered' }],
  );
  expect(toRows(events.slice(0, 2))).toEqual([{ event: events[1], text: 'go on' }]);
  expect(toRows(events)).toEqual([]);
});
