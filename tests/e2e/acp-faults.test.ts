import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { History } from '../../apps/runner/src/sessions/history.ts';
import { prepareLaunch, startHost } from '../../apps/runner/src/sessions/launch.ts';
import { runtimeFor } from '../../apps/runner/src/state/runtime.ts';
import { addAcpAgent } from '../support/acp.ts';
import { startTenant, type Tenant } from '../support/tenant.ts';
import { isRunning, parentOf, until } from '../support/wait.ts';

const KEY = `sk-ant-${'Ab1'.repeat(12)}`;
const MIB = 1024 * 1024;
const LOGIN = { error: { code: -32000, message: 'Authentication required' } };
const greeting = (fields: object) => ({ initialize: { result: { protocolVersion: 1, ...fields } } });

let tenant: Tenant;
beforeAll(async () => {
  tenant = await startTenant();
});
afterAll(() => tenant.close());

describe('an ACP agent that does not start', () => {
  it.each([
    [
      'dies',
      { start: [{ log: `No config. Key ${KEY}` }, { exit: 3 }], initialize: [{ untilCancelled: true }] },
      'Scripted exited with code 3. The end of its stderr:\nNo config. Key [masked]',
    ],
    [
      'is no ACP agent',
      { initialize: [{ print: 'Usage: agent [options]\n' }, { exit: 2 }] },
      'It printed a line that is not ACP: "Usage: agent [options]". Check that this command speaks ACP.',
    ],
    ['speaks another version', greeting({ protocolVersion: 7 }), 'speaks version 7 of ACP, and Farhand version 1.'],
    [
      'needs a login in a terminal',
      {
        ...greeting({ authMethods: [{ id: 'a', name: 'A', type: 'terminal', args: ['login'] }] }),
        'session/new': LOGIN,
      },
      'Scripted needs a login (Authentication required). On that machine, run its command with `login` added.',
    ],
    [
      'needs a login, and says how',
      { ...greeting({ authMethods: [{ id: 'a', name: 'A', description: 'Run `a auth`' }] }), 'session/new': LOGIN },
      'needs a login (Authentication required). On that machine: Run `a auth`.',
    ],
  ])('says why if it %s', async (_, answers, words) => {
    const agent = await addAcpAgent(tenant, answers);
    await expect(agent.start()).rejects.toMatchObject({
      code: 'launch_failed',
      message: expect.stringContaining(words),
    });
  });

  it('can be stopped meanwhile, and its branch still names the session before it', async () => {
    const before = await (await addAcpAgent(tenant)).start({ worktree: 'shared' });
    await before.stop();
    const agent = await addAcpAgent(tenant, { initialize: [{ untilCancelled: true }] });
    await expect(
      (await addAcpAgent(tenant, { initialize: [{ exit: 1 }] })).start({ repoId: undefined, beside: before.id }),
    ).rejects.toThrow('code 1');
    expect(JSON.parse((await tenant.cli(['session', 'show', 'shared', '--json'])).stdout).id).toBe(before.id);

    const failure = agent.start().catch((error) => error.message);
    await until('the agent to run', () => existsSync(agent.heardFile));
    const { id } = (await tenant.api.list('GET /v1/sessions')).find(({ engine }) => engine === agent.engine);
    await tenant.api.post(`/v1/sessions/${id}/stop`);
    expect(await failure).toBe('Scripted was stopped before it had started.');
  });

  it('is ended if it hangs in initialize', async () => {
    const { engine } = await addAcpAgent(tenant, {
      initialize: [{ log: 'Waiting for a lock' }, { untilCancelled: true }],
    });
    const { home } = tenant.machine;
    const machine = { home, env: { PATH: '/bin' }, runtime: runtimeFor(home, 'apps/cli/dist/runtime') };
    const params = { sessionId: randomUUID(), repoPath: tenant.repo.path, engine };
    const { node, record, spec } = prepareLaunch(machine, params, { inUse: false });
    await once(
      startHost({ node, record, spec: { ...spec, launch: { ...spec.launch, limitMs: 4000 } } }, console.error),
      'close',
    );
    const history = new History(spec.files).catchUp();
    expect(history.exit).toMatchObject({
      reason: 'launch_failed',
      detail: 'Scripted did not answer `initialize` within 4 s. The end of its stderr:\nWaiting for a lock',
    });
    expect(isRunning(history.engine.pid)).toBe(false);
  });
});

describe('an ACP agent that misbehaves', () => {
  it('goes on after junk and an unknown method, each of which is told once', async () => {
    const session = await (await addAcpAgent(tenant, { start: [{ print: 'Welcome!\n' }] })).start();
    const unknown = { ask: { method: 'coffee/brew' } };
    await session.run({ print: '[1]\n' }, { log: 'Brewing' }, unknown, unknown, {
      ask: { method: 'fs/read_text_file' },
    });
    expect(await session.lastTurn()).toMatchObject({ outcome: 'completed', reply: expect.stringContaining('-32601') });
    expect(await session.dataOf('notice')).toEqual([
      { code: 'agent_fault', text: expect.stringContaining('printed a line that is not ACP: "Welcome!"') },
      { code: 'agent_fault', text: expect.stringContaining('sent the unknown method "coffee/brew"') },
    ]);
  });

  it('keeps what it had said when it dies in a turn, and fails the turn with its stderr', async () => {
    const session = await (await addAcpAgent(tenant)).start();
    const receipt = "Error handling request { method: '_farhand/receipt' } {\n  code: -32601\n}";
    await session.run({ say: 'Half a' }, { log: `Out of memory\n${receipt}` }, { exit: 9 });
    const text = 'Scripted exited with code 9. The end of its stderr:\nOut of memory';
    await session.reaches({ state: 'ended', endReason: 'exited', endDetail: text });
    expect(await session.turns()).toMatchObject([
      { outcome: 'failed', reply: 'Half a', error: { kind: 'other', text } },
    ]);
    const asks = await tenant.api.list('GET /v1/asks', { query: { sessionId: session.id, state: 'open' } });
    expect(asks).toMatchObject([{ kind: 'error', detail: { error: { text }, agentGone: true } }]);
  });

  it('gives no receipt for a message that a stuck agent has not read', async () => {
    const session = await (await addAcpAgent(tenant)).start();
    const { pid } = await session.session();
    process.kill(pid, 'SIGSTOP');
    const message = await session.send('Hello');
    await session.reaches({ activity: 'working' });
    process.kill(pid, 'SIGKILL');
    await expect.poll(message).toMatchObject({ state: 'unconfirmed' });
    expect(await session.turns()).toEqual([]);
  });

  const call = { toolCallId: 'ROUND', title: 'ls' };
  it.each([
    ['junk', { print: 'noise\n' }, 'a flood of lines that are not ACP'],
    ['one endless line', { printLong: MIB }, 'a message of over 30 MiB'],
    ['requests', { askAndGoOn: { method: '_x/y' } }, 'a flood of requests'],
    ['text', { sayLong: MIB }, 'a flood of text'],
    ['tool calls', { update: { sessionUpdate: 'tool_call', ...call } }, 'a flood of tool calls that never end'],
    [
      'approvals',
      { askAndGoOn: { method: 'session/request_permission', toolCall: call, options: [] } },
      'over 50 answers',
    ],
  ])(
    'is stopped for a flood of %s, within bounded memory',
    async (_, step, words) => {
      const session = await (await addAcpAgent(tenant)).start();
      const { pid } = await session.session();
      const status = `/proc/${parentOf(pid)}/status`;
      let peakKib = 0;
      const watch = setInterval(() => {
        try {
          peakKib = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(status, 'utf8'))?.[1] ?? peakKib);
        } catch {
          clearInterval(watch);
        }
      }, 20);
      await session.run({ log: 'Looping' }, { say: 'Here goes. ' }, { forEver: [step] });
      await expect.poll(session.session, { timeout: 90_000 }).toMatchObject({ state: 'ended' });
      clearInterval(watch);
      const { endDetail, lastTurn } = await session.session();
      expect(endDetail).toContain(words);
      expect(endDetail).toContain('The end of its stderr:\nLooping');
      expect(lastTurn).toMatchObject({ outcome: 'failed', error: { text: endDetail } });
      expect(isRunning(pid)).toBe(false);
      expect(peakKib / 1024).toBeLessThan(200);
      expect(await session.inbox.open('question')).toEqual([]);
    },
    120_000,
  );
});
