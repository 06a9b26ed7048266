import { expect, it } from 'vitest';
import { sameRow, toRows } from './rows.ts';

const timeline = (...bodies) => bodies.map(([type, data], index) => ({ seq: index + 1, at: '', type, data }));

it('joins a result to its call, and keeps one whose call is on an older page', () => {
  const events = timeline(
    ['tool.result', { callId: 'a' }],
    ['tool.call', { callId: 'b' }],
    ['tool.result', { callId: 'b' }],
  );
  expect(toRows(events)).toMatchObject([{ event: events[0] }, { event: events[1], result: events[2] }]);
});

it('shows an unconfirmed message with its text, until late evidence delivers it', () => {
  const events = timeline(
    ['message.state', { id: 'm', state: 'queued', text: 'go on' }],
    ['message.state', { id: 'm', state: 'unconfirmed' }],
    ['message.state', { id: 'm', state: 'delivered' }],
  );
  expect(toRows(events.slice(0, 2))).toMatchObject([{ event: events[1], text: 'go on' }]);
  expect(toRows(events)).toEqual([]);
});

it('nests a subagent under its call, whichever came first, and groups one whose call is not at hand', () => {
  const events = timeline(
    ['user.message', { agentId: 'x', parentCallId: 'a' }],
    ['tool.call', { callId: 'a' }],
    ['assistant.message', { agentId: 'y' }],
    ['assistant.message', { agentId: 'x', parentCallId: 'a' }],
  );
  const rows = toRows(events);
  expect(rows).toMatchObject([
    { key: 2, nested: [{ key: 1 }, { key: 4 }] },
    { marker: 'subagent', nested: [{ key: 3 }] },
  ]);
  expect(toRows(events.slice(0, 3)).map((row, index) => sameRow(row, rows[index]))).toEqual([false, true]);
});

it('marks both edges of imported history', () => {
  const old = ['user.message', { imported: true }];
  const rows = toRows(timeline(old, ['usage', {}], old, ['user.message', {}]));
  expect(rows.map(({ marker, key }) => marker ?? key)).toEqual(['history-start', 1, 3, 'history-end', 4]);
});
