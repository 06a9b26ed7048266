import { expect, it } from 'vitest';
import { TodoLists } from './todos.ts';

const changes = (...items) => ({ type: 'todos.changed', data: { whole: false, items } });

function after(...events) {
  const lists = new TodoLists();
  for (const event of events) lists.follow(event);
  return (agentId?) => lists.of(agentId).map(({ text, status }) => `${text} ${status}`);
}

it('changes items by id, and keeps their order', () => {
  const made = changes({ id: '2', text: 'read' }, { id: '10', text: 'write' }, { id: '1', text: 'ship' });
  const changed = changes({ id: '2', status: 'completed' }, { id: '10', status: 'removed' }, { id: '2', text: 'skim' });
  expect(after(made, changed)()).toEqual(['skim completed', 'ship pending']);
});

it("replaces a list with a whole one, and keeps a subagent's apart", () => {
  const whole = (text, agentId?) => ({
    type: 'todos.changed',
    data: { whole: true, agentId, items: [{ id: text, text }] },
  });
  const listOf = after(whole('old'), whole('new'), whole('theirs', 'x'));
  expect([listOf(), listOf('x')]).toEqual([['new pending'], ['theirs pending']]);
});

it('starts again in another conversation, but not in a fork', () => {
  const moved = (cause) => ({ type: 'conversation.changed', data: { from: 'a', to: 'b', cause } });
  expect(after(changes({ id: '1', text: 'read' }), moved('clear'))()).toEqual([]);
  expect(after(changes({ id: '1', text: 'read' }), moved('fork'))()).toEqual(['read pending']);
});
