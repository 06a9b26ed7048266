import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { offersFile } from '../../apps/runner/src/engines/acp/offers.ts';
import { sessionFiles } from '../../apps/runner/src/state/layout.ts';
import { ACP_AGENT, addAcpAgent } from '../support/acp.ts';
import { startTenant, type Tenant } from '../support/tenant.ts';

const text = (words: string) => ({ type: 'text', text: words });
const CAN_LOAD = { initialize: { result: { protocolVersion: 1, agentCapabilities: { loadSession: true } } } };
const OPTIONS = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({
  kind,
  name: kind,
  optionId: `id-${kind}`,
}));
const permission = (toolCall: object, options = OPTIONS) => ({
  ask: { method: 'session/request_permission', toolCall: { toolCallId: 'c', ...toolCall }, options },
});

let tenant: Tenant;
beforeAll(async () => {
  tenant = await startTenant();
});
afterAll(() => tenant.close());

describe('what an ACP agent offers', () => {
  it('is nothing optional until it says so', async () => {
    const agent = await addAcpAgent(tenant);
    const session = await agent.start();
    const lacks = { terminal: false, resume: false, changeModel: false, changeMode: false };
    expect(await session.session()).toMatchObject({ supports: { ...lacks, timeline: true }, model: null });
    expect((await session.change({ mode: 'plan' })).body.error.code).toBe('unsupported_engine');

    const picture = join(sessionFiles(tenant.machine.home, session.id).attachments, '0a0a0a0a-shot.png');
    writeFileSync(picture, 'bytes');
    await session.deliver(`See ${picture}`);
    await session.lastTurn();
    expect(agent.heard('session/prompt')[0].prompt).toEqual([text(`See ${picture}`)]);
  });

  it('starts in the mode that asks, and enters a looser one only if the owner allows it', async () => {
    const modes = {
      currentModeId: 'auto',
      availableModes: ['auto', 'approve', 'plan'].map((id) => ({ id, name: id })),
    };
    const agent = await addAcpAgent(tenant, {
      'session/new': { result: { sessionId: 's', modes } },
      'session/set_mode': { result: {} },
    });
    const session = await agent.start();
    await session.reaches({ mode: 'approve', choices: { modes: ['approve', 'plan'], askFirst: 'approve' } });
    expect((await session.change({ mode: 'auto' })).body.error.code).toBe('forbidden');

    await tenant.cli(['repo', 'add', tenant.repo.path, '--modes', `${agent.engine}:AUTO`]);
    await session.reaches({ choices: { modes: ['approve', 'plan', 'auto'] } });
    await session.change({ mode: 'auto' });
    expect(await session.session()).toMatchObject({ mode: 'auto' });
    expect(agent.heard('session/set_mode').map(({ modeId }) => modeId)).toEqual(['approve', 'auto']);
  });

  it('is not let into a looser mode by an edit that is allowed for the session', async () => {
    const modes = { currentModeId: 'default', availableModes: ['default', 'autoEdit'].map((id) => ({ id, name: id })) };
    const session = await (await addAcpAgent(tenant, { 'session/new': { result: { sessionId: 's', modes } } })).start();
    await session.run(permission({ title: 'a.txt', kind: 'edit' }));
    expect(await session.inbox.raised()).toMatchObject([{ detail: { canAllowSession: false } }]);
  });

  it('has the last word on a model, at a first start and after its list was lost', async () => {
    const models = { currentModelId: 'large', availableModels: [{ modelId: 'large' }, { modelId: 'small' }] };
    const agent = await addAcpAgent(tenant, {
      'session/new': { result: { sessionId: 's', models } },
      'session/set_model': { result: {} },
    });
    const first = await agent.start({ model: 'Small' });
    await expect(agent.start({ model: 'huge' })).rejects.toThrow(
      'does not offer the model huge here. It offers: large, small.',
    );
    await first.stop();
    rmSync(offersFile(tenant.machine.home, agent.engine));
    await first.reaches({ choices: { models: [] } });
    await (await first.resume()).reaches({ model: 'small' });
  });

  it('can be added under the name of one that is built in, and removed again', async () => {
    const goose = async () =>
      JSON.parse((await tenant.cli(['engine', 'ls', '--json'])).stdout).items.filter(({ name }) => name === 'goose');
    await tenant.cli(['engine', 'add', 'Goose', '--acp', '--', process.execPath, ACP_AGENT]);
    expect(await goose()).toMatchObject([
      { label: 'goose', agent: true, installed: true, supports: { terminal: false } },
    ]);
    await tenant.cli(['engine', 'remove', 'goose']);
    expect(await goose()).toMatchObject([{ label: 'Goose', installed: false }]);
  });
});

describe('the timeline of an ACP agent', () => {
  it('streams a reply, and never a part of a secret', async () => {
    const session = await (await addAcpAgent(tenant)).start();
    const go = join(tenant.dir, session.id);
    const streamed = async () => (await session.dataOf('assistant.delta')).map((data) => data.text).join('');
    await session.run(
      { say: 'The key is sk-an' },
      { say: 't-Ab1Ab1' },
      { untilFile: go },
      { say: 'Ab1Ab1Ab1Ab1Ab1 here. ' },
      { untilFile: `${go}2` },
    );
    await expect.poll(streamed).toBe('The key is ');
    writeFileSync(go, '');
    await expect.poll(streamed).toBe('The key is [masked] here. ');
    expect(await session.screen()).toMatch(/\nThe key is \[masked\] here\.$/);
    writeFileSync(`${go}2`, '');
    expect(await session.lastTurn()).toMatchObject({ reply: 'The key is [masked] here. ' });
    const [{ replyId }] = await session.dataOf('assistant.message');
    expect(await session.dataOf('assistant.delta')).toMatchObject([{ replyId }, { replyId }]);
  });

  it('has each tool call once, with input that came later, its diff, and the plan', async () => {
    const session = await (await addAcpAgent(tenant)).start();
    const lines = (middle: string) => `${'same\n'.repeat(20)}${middle}\n${'same\n'.repeat(20)}`;
    const diff = { type: 'diff', path: '/a.txt', oldText: lines('old'), newText: lines('new') };
    const change = (fields: object) => ({ update: { sessionUpdate: 'tool_call_update', toolCallId: '1', ...fields } });
    await session.run(
      { update: { sessionUpdate: 'plan', entries: [{ content: 'Edit', status: 'in_progress', priority: 'high' }] } },
      change({ sessionUpdate: 'tool_call', title: 'edit', kind: 'edit', rawInput: {} }),
      change({ status: 'in_progress', rawInput: { filePath: '/a.txt' } }),
      change({ status: 'completed', content: [diff] }),
      change({ status: 'completed' }),
      change({ sessionUpdate: 'tool_call', title: 'ls', kind: 'execute', status: 'failed', rawOutput: 'No' }),
    );
    await session.lastTurn();
    const calls = await session.dataOf('tool.call');
    expect(calls).toMatchObject([
      { name: 'edit', input: { filePath: '/a.txt' } },
      { name: 'execute', input: { command: 'ls' } },
    ]);
    const near = (middle: string) => `${'same\n'.repeat(3)}${middle}${'\nsame'.repeat(3)}`;
    expect(await session.dataOf('tool.result')).toEqual([
      {
        callId: calls[0].callId,
        output: '',
        isError: false,
        diffs: [{ path: '/a.txt', oldText: near('old'), newText: near('new') }],
      },
      { callId: calls[1].callId, output: 'No', isError: true },
    ]);
    expect(calls[0].callId).not.toBe(calls[1].callId);
    expect(await session.todos()).toMatchObject([{ text: 'Edit', status: 'in_progress' }]);
  });

  it('says that a prompt was taken back only if no tool was called', async () => {
    const agentInfo = { name: 'gemini-cli', version: '1' };
    const session = await (
      await addAcpAgent(tenant, { initialize: { result: { protocolVersion: 1, agentInfo } } })
    ).start();
    const call = { update: { sessionUpdate: 'tool_call', toolCallId: '1', title: 'pay', status: 'completed' } };
    for (const steps of [[call], []]) {
      await session.run(...steps, { untilCancelled: true }, { result: { stopReason: 'cancelled' } });
      await tenant.api.post(`/v1/sessions/${session.id}/interrupt`);
      await session.lastTurn();
    }
    expect((await session.dataOf('turn.ended')).map(({ takenBack }) => takenBack)).toEqual([undefined, true]);
  });

  it('holds even an urgent message until the turn ends', async () => {
    const agent = await addAcpAgent(tenant);
    const session = await agent.start();
    await session.run({ untilCancelled: true }, { result: { stopReason: 'cancelled' } });
    await session.reaches({ hold: 'turn' });
    const urgent = await session.send('Next', { now: true });
    expect(await urgent()).toMatchObject({ state: 'queued', waitingFor: 'turn' });
    await tenant.cli(['engine', 'remove', agent.engine]);
    await session.reaches({ agent: false });
    await tenant.api.post(`/v1/sessions/${session.id}/messages/${(await urgent()).id}/now`);
    expect(await urgent()).toMatchObject({ state: 'queued', waitingFor: 'turn' });
    await tenant.api.post(`/v1/sessions/${session.id}/interrupt`);
    await expect
      .poll(session.turns)
      .toMatchObject([{ outcome: 'interrupted' }, { outcome: 'completed', prompt: 'Next' }]);
  });
});

describe('the asks of an ACP agent', () => {
  it('choose an option by its kind, and pass on the reason for a denial in the same turn', async () => {
    const agent = await addAcpAgent(tenant);
    const session = await agent.start();
    await session.run(...['a', 'b', 'c'].map((title) => permission({ toolCallId: title, title, kind: 'execute' })));
    for (const [title, answer] of [
      ['Run a', { decision: 'allow' }],
      ['Run b', { decision: 'allow', scope: 'session' }],
      ['Run c', { decision: 'deny', reason: 'Use make' }],
    ] as const) {
      await expect.poll(session.inbox.open).toMatchObject([{ title }]);
      await session.inbox.answer((await session.inbox.open())[0], answer);
    }
    await session.lastTurn();
    expect(
      (await session.said())
        .slice(1)
        .join()
        .match(/id-\w+/g),
    ).toEqual(['id-allow_once', 'id-allow_always', 'id-reject_once']);
    expect(agent.heard('session/prompt')[1].prompt).toEqual([text('I denied this: Run c\n\nUse make')]);
    expect(await session.turns()).toMatchObject([{ outcome: 'completed', reply: 'Done.' }]);
  });

  it('are cancelled by an interrupt, and allow nothing', async () => {
    const session = await (await addAcpAgent(tenant)).start();
    await session.run(permission({ title: 'rm', kind: 'execute' }), { result: { stopReason: 'cancelled' } });
    const [ask] = await session.inbox.raised();
    await tenant.api.post(`/v1/sessions/${session.id}/interrupt`);
    await session.inbox.becomes(ask, { state: 'cancelled' });
    expect(await session.lastTurn()).toMatchObject({
      outcome: 'interrupted',
      reply: '{"outcome":{"outcome":"cancelled"}}',
    });
  });

  it('put a form as questions, and refuse an answer that it does not take', async () => {
    const session = await (await addAcpAgent(tenant)).start();
    const properties = {
      db: { type: 'string', title: 'Database', oneOf: [{ const: 'pg', title: 'Postgres' }] },
      parts: { type: 'array', items: { type: 'string', enum: ['api, v2', 'api', 'web'] } },
      port: { type: 'integer', title: 'Port' },
    };
    await session.run({
      ask: { method: 'elicitation/create', mode: 'form', message: 'Set up', requestedSchema: { properties } },
    });
    const [ask] = await session.inbox.raised('question');
    expect(ask.detail.questions).toMatchObject([
      { question: 'Database', options: [{ label: 'Postgres' }], onlyOptions: true },
      { question: 'parts', multiSelect: true },
      { question: 'Port', options: [] },
    ]);
    expect((await session.inbox.answer(ask, { answers: ['Postgres', 'web', 'eighty'] })).body.error.message).toBe(
      'For "Port", the agent takes a whole number.',
    );
    await session.inbox.answer(ask, { answers: ['postgres', 'api, v2, web', '80'] });
    expect(JSON.parse((await session.lastTurn()).reply)).toEqual({
      action: 'accept',
      content: { db: 'pg', parts: ['api, v2', 'web'], port: 80 },
    });
  });
});

describe('resuming an ACP agent', () => {
  async function afterOneTurn(answers: object) {
    const agent = await addAcpAgent(tenant, answers);
    const first = await agent.start();
    await first.deliver('One');
    await first.lastTurn();
    await first.stop();
    return { agent, first };
  }

  it.each([
    ['cannot load', {}, 'Scripted cannot load a conversation'],
    [
      'has lost it',
      { ...CAN_LOAD, 'session/load': { error: { code: -32002, message: 'Gone' } } },
      'could not load it (Gone)',
    ],
  ])('gives a brief to one that %s', async (_, answers, words) => {
    const { agent, first } = await afterOneTurn(answers);
    const next = await first.resume();
    await next.deliver('Two');
    expect(await next.session()).toMatchObject({ continuity: 'briefed' });
    expect(await next.dataOf('notice')).toContainEqual({
      code: 'continuity_failed',
      text: expect.stringContaining(words),
    });
    expect(agent.heard('session/prompt')[1].prompt[0].text).toMatch(/One[\s\S]*Two$/);
  });

  it("shows the agent's replay as history once the earlier record is gone", async () => {
    const replay = [{ update: { sessionUpdate: 'user_message_chunk', content: text('One') } }, { say: 'Replayed.' }];
    const { agent, first } = await afterOneTurn({ ...CAN_LOAD, 'session/load': [...replay, { result: {} }] });
    rmSync(sessionFiles(tenant.machine.home, first.id).conversation);
    const next = await first.resume();
    await next.deliver('Two');
    await next.lastTurn();
    expect(await next.session()).toMatchObject({ continuity: 'resumed' });
    expect(await next.said()).toEqual(['One', 'Replayed.', 'Two', 'Done.']);
    expect(await next.turns()).toMatchObject([{ prompt: 'Two' }]);
    expect(agent.heard('session/load')).toMatchObject([{ sessionId: 'the/session' }]);
    expect(agent.heard('session/prompt')[1].prompt).toEqual([text('Two')]);
  });
});
