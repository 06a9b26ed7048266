import { expect, it } from 'vitest';
import { toChatRows } from './chat-rows.ts';

const rowsOf = (...events) => toChatRows(events.map(([type, data], index) => ({ seq: index + 1, type, data })));
const call = (callId, text) => ['tool.call', { callId, name: 'send_to_cli', input: { text } }];
const result = (callId) => ['tool.result', { callId, result: { ok: true, message: { id: callId, state: 'queued' } } }];

it("follows a send's message to its end, whichever of the two is stored first", () => {
  const returned = ['message.state', { id: 'a', state: 'returned' }];
  for (const events of [
    [result('a'), returned],
    [returned, result('a')],
  ]) {
    expect(rowsOf(...events)).toMatchObject([{ event: { type: 'tool.result' }, progress: { state: 'returned' } }]);
  }
});

it('shows what a model sent once: at its tap, or else with its result', () => {
  const tap = [
    ['approval.requested', { id: 'q', text: 'ls' }],
    ['approval.answered', { id: 'q', decision: 'allow' }],
  ];
  const rows = rowsOf(
    ['user.message', { text: '/tmp/log is full' }],
    call('a', 'ls'),
    call('b', 'Fix it'),
    ...tap,
    result('a'),
    result('b'),
  );
  expect(rows.slice(1)).toMatchObject([{ decision: 'allow' }, { sent: undefined }, { sent: 'Fix it' }]);
});
