import { expect, test } from 'vitest';
import { parseCommand } from './commands.ts';

test.each([
  ['/read', 'read_terminal', {}],
  ['  /READ  api \r\n', 'read_terminal', { repo: 'api' }],
  ['/send git status', 'send_to_cli', { text: 'git status' }],
  ['/send @api@laptop one\n  two', 'send_to_cli', { repo: 'api@laptop', text: 'one\n  two' }],
  ['/send @"my app" /clear', 'send_to_cli', { repo: 'my app', text: '/clear' }],
  ['/use 1a2b3c4d', 'read_terminal', { session: '1a2b3c4d' }],
])('%j calls %s', (text, name, input) => {
  expect(parseCommand(text).calls).toEqual([{ name, input }]);
});

test.each(['/send', '/send @api', '/sned ls', '/use'])('%j gets a reply and runs nothing', (text) => {
  expect(parseCommand(text)).toEqual({ text: expect.stringMatching(/\w/), calls: [] });
});

test.each(['what is it doing?', '/etc/hosts looks wrong'])('%j is plain words', (text) => {
  expect(parseCommand(text)).toBeUndefined();
});
