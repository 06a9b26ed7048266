import { expect, it } from 'vitest';
import { sameRow } from './rows.ts';
import { toRows } from './to-rows.ts';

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

const drawn = (...bodies) => toRows(timeline(...bodies)).map(({ event, fate }) => [event.seq, fate].join(' ').trim());
const [started, prompt] = [
  ['turn.started', { turnId: 't' }],
  ['user.message', { text: 'Go' }],
];
const error = (text, origin = {}) => ['agent.error', { text, ...origin }];
const ended = (outcome, more = {}) => ['turn.ended', { turnId: 't', outcome, ...more }];
const failed = (text) => ended('failed', { error: { kind: 'other', text } });

it("puts a turn's changes at its end, and says once why turns have no checkpoint", () => {
  const changes = (turnId, files, missing?) => [
    'turn.changes',
    { turnId, totals: missing ? null : { files }, missing },
  ];
  expect(drawn(started, prompt, ended('interrupted'), prompt, changes('t', 1), changes('u', 0))).toEqual([
    '2',
    '5',
    '3',
    '4',
  ]);
  const turns = [
    changes('a', 0, 'No git'),
    changes('b', 0, 'No git'),
    changes('c', 0, 'Slow'),
    changes('d', 0),
    changes('e', 0, 'Slow'),
  ];
  expect(drawn(...turns)).toEqual(['1', '3', '5']);
});

it('gives a failure one row, which is its card once it has one', () => {
  const ask = ['ask.state', { id: 'a', kind: 'error', detail: { turnId: 't' } }];
  const events = [started, prompt, error('Overloaded'), error('Bad key'), failed('Bad key'), error('Bad key')];
  expect(drawn(...events)).toEqual(['2', '3 passed', '5']);
  expect(toRows(timeline(...events, ask, ask)).at(-1)).toMatchObject({ key: 5, event: { seq: 8 }, covers: [4, 6] });
  expect(drawn(ask)).toEqual(['1']);
});

it("calls no error passed before its turn has ended, nor a subagent's, nor one from before turns", () => {
  const own = [error('Old'), started, prompt, error('Own')];
  expect(drawn(...own)).toEqual(['1', '3', '4']);
  expect(drawn(...own, ended('completed'))).toEqual(['1', '3', '4 passed']);
  const [subagent] = toRows(timeline(started, error('Sub', { agentId: 'x' }), failed('Sub')));
  expect(subagent.nested).toEqual([{ key: 2, event: expect.anything() }]);
});

it('shows an interruption once, with or without turns, and marks a prompt that was taken back', () => {
  const stop = ['turn.interrupted', {}];
  expect(drawn(prompt, stop, prompt, stop)).toEqual(['1', '2', '3', '4']);
  expect(drawn(started, prompt, stop, ended('interrupted'), stop)).toEqual(['2', '4']);
  expect(drawn(started, prompt, ended('interrupted', { takenBack: true }))).toEqual(['2 taken-back']);
  // Its prompt is on an older page.
  expect(drawn(ended('interrupted', { takenBack: true }))).toEqual(['1']);
});

const todos = (callId, text, isError = false) => [
  ['tool.call', { callId }],
  ['todos.changed', { callId, whole: true, items: [{ id: '1', text }] }],
  ['tool.result', { callId, isError }],
];

it('gives a todo list one row, which moves to a later turn, and hides only the calls that worked', () => {
  const reply = ['assistant.message', {}];
  expect(drawn(...todos('a', 'Fix'), reply, ...todos('b', 'Fix'))).toEqual(['6', '4']);
  expect(drawn(...todos('a', 'Fix'), prompt, ...todos('b', 'Fix'))).toEqual(['4', '6']);
  expect(drawn(...todos('a', 'Fix'), ...todos('b', 'Another job'))).toEqual(['2', '5']);
  expect(drawn(...todos('a', 'Fix', true))).toEqual(['1', '2']);
});

it('marks both edges of imported history', () => {
  const old = ['user.message', { imported: true }];
  const rows = toRows(timeline(old, ['usage', {}], old, ['user.message', {}]));
  expect(rows.map(({ marker, key }) => marker ?? key)).toEqual(['history-start', 1, 3, 'history-end', 4]);
});

it('puts a restore that was recorded late before the turn that followed it', () => {
  const events = timeline(
    ['user.message', { text: 'first' }],
    ['turn.started', { turnId: 't' }],
    ['user.message', { text: 'second' }],
    ['files.restored', { undo: 'a', target: 'beforeTurn' }],
    ['files.restored', { undo: 'b', target: 'turn' }],
  ).map((event, index) => ({ ...event, at: '13425'[index] }));
  const shown = toRows(events).flatMap(({ event: { data } }) => data.text ?? data.undo ?? []);
  expect(shown).toEqual(['first', 'a', 'second', 'b']);
});
