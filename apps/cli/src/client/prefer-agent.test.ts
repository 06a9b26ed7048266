import { expect, test } from 'vitest';
import { preferAgentToType } from './prefer-agent.ts';
import { findTarget } from './target.ts';

const HERE = { branch: 'fix', name: null, workspaceId: 'here', state: 'live' };
const agent = (fields?) => ({ ...HERE, id: 'agent', agent: true, ...fields });
const shell = (fields?) => ({ ...HERE, id: 'shell', agent: false, ...fields });

test.each([
  ['an agent that has not reported the switch to it', [shell(), agent({ branch: 'old' })], 'agent'],
  ["an ended agent in the repo's own folder", [shell(), agent({ state: 'ended' })], 'shell'],
  ['an ended agent in a worktree', [shell({ worktree: true }), agent({ state: 'ended' })], 'ambiguous'],
  [
    'an ended agent that the shell was opened beside',
    [shell({ beside: 'agent' }), agent({ state: 'ended' })],
    'ambiguous',
  ],
  ['a shell of that name', [shell({ name: 'fix', branch: 'other' }), agent({ branch: 'other' })], 'shell'],
  ['a shell of that name, and an agent on it', [shell({ name: 'fix' }), agent()], 'ambiguous'],
  ['a shell in another folder', [shell({ workspaceId: 'there' }), agent()], 'ambiguous'],
  ['two agents', [shell(), agent(), agent({ id: 'other' })], 'ambiguous'],
])('a message to a branch, with %s', async (_, sessions, outcome) => {
  const client = { list: async (route) => (route === 'GET /v1/sessions' ? sessions : []) };
  const found = findTarget(client, 'fix', preferAgentToType).then(({ session }) => session.id);
  expect(await found.catch(({ code }) => code)).toBe(outcome);
});
