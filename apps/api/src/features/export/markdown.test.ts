import { Readable } from 'node:stream';
import { expect, it } from 'vitest';
import { toMarkdown } from './markdown.ts';

const SESSION = { id: 'id', title: null, engine: 'agent', repoName: 'shop', runnerName: 'laptop' };

/** Each section on one line, without its time and its fences. */
async function exported(...bodies) {
  async function* events() {
    for (const [index, [type, data]] of bodies.entries()) yield { seq: index + 1, at: '', type, data };
  }
  const [, ...sections] = await Readable.from(toMarkdown(SESSION as never, events())).toArray();
  return sections.map((section) => section.replace(/(\n+(## |```\w*)?)+/g, '|').slice(1, -1));
}

const started = ['turn.started', {}];
const ended = (outcome, more = {}) => ['turn.ended', { outcome, ...more }];
const error = (text) => ['agent.error', { text }];

it('says once how each turn ended, unless it completed', async () => {
  expect(
    await exported(
      ...[started, error('Bad key'), ended('completed')],
      ...[started, error('Bad key'), ended('failed', { error: { kind: 'auth', text: 'Bad key' } })],
      ['ask.state', { kind: 'error', state: 'open', title: 'Sign in', detail: {} }],
      ...[started, ['turn.interrupted', {}], ended('interrupted')],
      ...[started, ended('interrupted', { takenBack: true })],
    ),
  ).toEqual(['Error|Bad key', 'Turn failed (auth)|Bad key', 'Interrupted', 'Interrupted, and the prompt taken back']);
});

it('keeps the errors and interruptions of a session from before turns, however long it is', async () => {
  const many = Array.from({ length: 120 }, (_, index) => `${index}`);
  expect(await exported(...many.map(error), ['turn.interrupted', {}])).toEqual([
    ...many.map((text) => `Error|${text}`),
    'Interrupted',
  ]);
});

it("has a command's output, a move and a whole plan", async () => {
  const ask = (state) => ['ask.state', { kind: 'permission', state, title: 'Go?', detail: { plan: '# Fix\n1. It' } }];
  expect(
    await exported(
      ['command.output', { text: 'No such file', isError: true }],
      ['folder.changed', { cwd: '/side' }],
      ask('open'),
      ask('answered'),
    ),
  ).toEqual(['Command error|No such file', 'Moved to `/side`', 'Plan|# Fix|1. It', 'Ask (permission, answered)|Go?']);
});

it('shows a todo list as its changes left it, in place of their calls', async () => {
  const change = (callId, item) => [
    ['tool.call', { callId, name: 'Task' }],
    ['tool.result', { callId, output: 'ok', isError: false }],
    ['todos.changed', { callId, whole: false, items: [item] }],
  ];
  expect(
    await exported(
      ...change('a', { id: '1', text: 'Read', status: 'in_progress' }),
      ...change('b', { id: '2', text: '<b>Fix</b>' }),
      ['assistant.message', { text: 'Reading.' }],
      ...change('c', { id: '1', status: 'completed' }),
    ),
  ).toEqual([
    'Todo list|- [ ] `Read` (in progress)|- [ ] `<b>Fix</b>`',
    'Reply|Reading.',
    'Todo list|- [x] `Read`|- [ ] `<b>Fix</b>`',
  ]);
});
