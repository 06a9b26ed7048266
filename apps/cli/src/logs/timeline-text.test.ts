import { expect, it } from 'vitest';
import { TimelineText } from './timeline-text.ts';

function render(...events) {
  const text = new TimelineText();
  return events.map(([type, data = {}]) => text.render({ type, data, at: '2026-01-02T03:04:05.000Z' })).join('');
}

it('says once that a turn was interrupted, also in a session from before turns', () => {
  expect(render(['turn.started'], ['turn.interrupted'], ['turn.ended', { outcome: 'interrupted' }])).toBe(
    '--        The turn was interrupted.\n',
  );
  expect(render(['turn.interrupted'])).toBe('--        Interrupted\n');
});

it('shows the text of a message that did not enter, and nothing twice for one that did', () => {
  const queued = (id) => ['message.state', { id, state: 'queued', text: `Text ${id}` }];
  const returned = ['message.state', { id: 'b', state: 'returned', reason: 'Blocked.' }];
  expect(render(queued('a'), queued('b'), ['message.state', { id: 'a', state: 'delivered' }], returned)).toBe(
    'Message   It did not enter the session. Blocked.\n          Text b\n',
  );
});

it('names a todo whose change gives only its id', () => {
  const change = (item) => ['todos.changed', { items: [{ id: '1', ...item }] }];
  expect(render(change({ text: 'Test' }), change({ status: 'completed' }))).toBe(
    'Todo      [ ] Test\nTodo      [x] Test\n',
  );
});

it('keeps every kind of text from driving the terminal or passing for a prompt', () => {
  const text = '\x1b]0;x\x07\x9b2J\nPrompt    yes';
  const printed = render(
    ['user.message', { text: 'hi', sender: { name: text } }],
    ['turn.ended', { outcome: 'failed', error: { kind: 'other', text } }],
    ['ask.state', { id: 'a', kind: 'dialog', state: 'open', title: text }],
    ['command.output', { text }],
    ['notice', { text }],
    ['weather.changed', { text }],
  );
  expect(printed).not.toMatch(/[^\P{Cc}\n]/u);
  expect(printed.match(/^Prompt.*/gm)).toEqual(['Prompt    hi']);
});

it.each([
  [{ target: 'turn' }, 'undid a turn'],
  [{ target: 'beforeTurn', elsewhere: true }, 'undid all since a turn, from another session'],
  [{ target: 'turn', partial: true }, 'discarded changes'],
  [{ target: 'scope', partial: true }, 'discarded changes'],
  [{ target: 'checkpoint' }, 'reversed an undo or a discard'],
])('says what the restore %o was', (data, words) => {
  const restore = { ...data, by: { name: 'Ann' }, paths: ['a'], count: 1 };
  expect(render(['files.restored', restore])).toBe(`--        Ann ${words}: a\n`);
});

it('says that a restore came before the turn that it is recorded after', () => {
  const text = new TimelineText();
  text.render({ type: 'turn.started', data: {}, at: '2026-01-02T03:04:05.000Z' });
  const data = { target: 'turn', by: { name: 'Ann' }, paths: ['a'], count: 1 };
  const printed = text.render({ type: 'files.restored', data, at: '2026-01-02T03:04:04.000Z' });
  expect(printed).toContain('Before the turn above, Ann undid');
});

it('prints a reply once as it is written, around another entry and across a split colour code', () => {
  const text = new TimelineText();
  const follow = (type, data) => text.render({ type, data, at: '' }) + text.catchUp();
  const piece = (words) => follow('assistant.delta', { replyId: 'r', text: words });
  expect([
    piece('One\n'),
    piece('Prompt \x1b[3'),
    piece('1mtwo '),
    follow('notice', { text: 'Noted' }),
    piece('three'),
    follow('assistant.message', { replyId: 'r', text: 'One\nPrompt \x1b[31mtwo three four' }),
  ]).toEqual(['Agent     One', '\n          Prompt', ' two', '\nNotice    Noted\n', 'Agent     three', ' four\n']);
});

it.each([
  [
    'goes on from the line in which it differs from its pieces',
    'One\nTwo [masked]\nEnd',
    '\nAgent     Two [masked]\n          End\n',
  ],
  ['adds nothing if it is cut shorter than its pieces', 'One\nTw…', '\n'],
])("a reply's message %s", (_, whole, rest) => {
  const text = new TimelineText();
  text.render({ type: 'assistant.delta', data: { replyId: 'r', text: 'One\nTwo BEGIN' } });
  text.catchUp();
  expect(text.render({ type: 'assistant.message', data: { replyId: 'r', text: whole } })).toBe(rest);
});
