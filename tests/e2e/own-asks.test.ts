import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { readPairing } from '../../apps/runner/src/state/pairing.ts';
import { expectFailure } from '../support/cli.ts';
import { ScriptedRunner } from '../support/scripted-runner.ts';
import { type Stack, startStack } from '../support/stack.ts';

let stack: Stack;
let runner: ScriptedRunner;
let agent: string;
let sibling: string;
let shell: string;

beforeAll(async () => {
  stack = await startStack();
  const { api } = stack;
  const credential = await api.call('POST /v1/runners', { body: { name: 'agents' } });
  runner = new ScriptedRunner({ ...readPairing(stack.machine.home), ...credential });
  await runner.connect();
  const { id } = (await api.list('GET /v1/repos')).find(({ name }) => name === 'scripted');
  const start = async (repoId: string) => (await api.startSession(repoId)).id;
  [agent, sibling, shell] = [await start(id), await start(id), await start(stack.repo.id)];
});
afterAll(async () => {
  runner?.cut();
  await stack?.close();
});

const inside = (sessionId: string, ...args: string[]) => stack.cli(args, { env: { FARHAND_SESSION_ID: sessionId } });

async function ask(sessionId: string, kind: string, detail = {}): Promise<string> {
  const id = randomUUID();
  await stack.sql`insert into asks (id, org_id, session_id, kind, title, detail)
    values (${id}, ${stack.org.orgId}, ${sessionId}, ${kind}, 'Something', ${JSON.stringify(detail)}::text::jsonb)`;
  return id;
}

it('refuses an agent any answer to its own session, and leave for another', async () => {
  const [permission, task] = [await ask(agent, 'permission'), await ask(agent, 'do')];
  expectFailure(await inside(agent, 'inbox', 'allow', permission), /inside the session that asked/);
  expectFailure(await inside(agent, 'inbox', 'done', task), /inside the session that asked/);
  expectFailure(await inside(sibling, 'inbox', 'allow', permission), /inside an agent's session/);
  expect(await stack.api.list('GET /v1/asks', { query: { state: 'open' } })).toHaveLength(2);
});

it('lets a person answer from a shell session, with an option and words', async () => {
  const id = await ask(agent, 'choose', { options: ['Teal', 'Red'] });
  const { stdout } = await inside(shell, 'inbox', 'answer', id, '--option', 'teal', 'but', 'darker', '--json');
  expect(JSON.parse(stdout).answer).toMatchObject({ option: 'Teal', text: 'but darker' });
});

it('says that the answer to an ended session waits for the next', async () => {
  const { repoId } = await stack.api.call('GET /v1/sessions/{id}', { id: agent });
  const { id: ending } = await stack.api.startSession(repoId);
  const id = await ask(ending, 'do');
  await runner.happen(ending, 'session.ended', { reason: 'exited' });
  expect((await stack.cli(['inbox', 'done', id])).stdout).toMatch(/waits for the next session in scripted/);
});
