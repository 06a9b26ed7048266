import { expect, it } from 'vitest';
import { readAfterCommand } from './after-command.ts';

const event = (type, data = {}, second = 0) => ({ type, data, at: new Date(second * 1000).toISOString() });
const started = event('turn.started', { turnId: 'turn' });
const prompt = (data = {}, second = 0) => event('user.message', { text: 'Words', ...data }, second);
const output = event('command.output', { text: 'Printed' });
const after = (...events) => readAfterCommand([prompt({ messageId: 'command' }), ...events]);

it.each([
  ['that has no prompt', [started, event('turn.ended'), started, prompt({ messageId: 'other' })]],
  ['whose prompt the engine wrote', [started, prompt()]],
  ["in which a subagent's task comes first", [started, prompt({ agentId: 'sub' }, 60)]],
])('gives a command the turn %s', (_name, events) => {
  expect(after(...events)).toMatchObject({ turnId: 'turn', isOver: false });
});

it.each([
  ['another message began', [started, prompt({ messageId: 'other' })]],
  ['a person began later', [started, prompt({}, 60)]],
  ['a person began once it had printed', [output, started, prompt()]],
  ['a person began in the new conversation', [event('conversation.changed'), started, prompt()]],
  ['follows another command', [prompt(), started]],
])('does not give a command the turn that %s', (_name, events) => {
  expect(after(...events)).toMatchObject({ turnId: undefined, isOver: true });
});

it("collects its own output, and not the next command's", () => {
  const failure = event('command.output', { text: 'No such file', isError: true });
  expect(after(output, prompt(), failure)).toMatchObject({ output: ['Printed'], isError: false });
  expect(after(output, failure)).toMatchObject({ output: ['Printed', 'No such file'], isError: true });
});
