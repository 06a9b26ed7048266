import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Site } from '../faults/support/site.ts';
import { addScriptedRunner } from '../support/scripted-runner.ts';

const AUTH = { kind: 'auth', text: 'Invalid API key' };
const limit = (inMs) => ({
  kind: 'usage_limit',
  text: 'Limit reached',
  retryAt: new Date(Date.now() + inMs).toISOString(),
});

// This server does not sweep, so whatever waits for a time is woken by its own job.
let site: Site;
beforeAll(async () => {
  site = await Site.start();
});
afterAll(() => site?.close());

async function startAgent() {
  const { api } = await site.addOrg();
  const { runner, repo } = await addScriptedRunner(api);
  runner.hasTurns = true;
  onTestFinished(() => runner.cut());
  const { id } = await api.startSession(repo.id);
  const openAsks = () => api.list('GET /v1/asks', { query: { state: 'open' } });
  const status = (shown) =>
    runner.link.peer.request('session.status', { sessionId: id, activity: 'idle', hold: null, ...shown });
  return {
    api,
    runner,
    id,
    openAsks,
    status,
    session: () => api.call('GET /v1/sessions/{id}', { id }),
    turns: () => api.list('GET /v1/sessions/{id}/turns', { id }),
    queued: () => api.list('GET /v1/sessions/{id}/messages', { id }),
    answer: async (body) => api.post(`/v1/asks/${(await openAsks())[0].id}/answer`, body),
    async send(text) {
      const message = await api.call('POST /v1/sessions/{id}/messages', { id, body: { id: randomUUID(), text } });
      const read = () => api.call('GET /v1/sessions/{id}/messages/{messageId}', { id, messageId: message.id });
      await expect.poll(read).toMatchObject({ state: 'delivered' });
      return read();
    },
    async startRun() {
      const { runId } = await api.tool('start_work', { session: id, objective: 'Work' });
      await expect.poll(() => runner.heard).toEqual(['Work']);
      return () => api.call('GET /v1/runs/{id}', { id: runId });
    },
  };
}

test('turns are listed oldest first, each with its own prompt, last reply and outcome', async () => {
  const { api, runner, id, send, turns } = await startAgent();
  const first = await send('One');
  runner.record(id, 'assistant.message', { text: 'Looking.' });
  runner.record(id, 'assistant.message', { text: 'Done.' });
  runner.record(id, 'assistant.message', { text: 'A subagent speaks.', agentId: 'sub' });
  await runner.endTurn(id);
  await send('Two');
  await runner.endTurn(id, { error: AUTH });
  const third = await send('Three');
  expect(await turns()).toMatchObject([
    { id: first.turnId, messageId: first.id, prompt: 'One', reply: 'Done.', outcome: 'completed', error: null },
    { prompt: 'Two', reply: null, outcome: 'failed', error: AUTH },
    { id: third.turnId, prompt: 'Three', outcome: null, endedAt: null },
  ]);
  const { next } = await api.call('GET /v1/sessions/{id}/turns', { id, query: { limit: 2 } });
  const rest = await api.call('GET /v1/sessions/{id}/turns', { id, query: { after: next } });
  expect(rest).toMatchObject({ items: [{ prompt: 'Three' }], next: null });
});

test.each([
  ['stopped', 'interrupted', []],
  ['lost', 'failed', [{ kind: 'error' }]],
  ['exited', 'failed', [{ kind: 'error' }]],
])('a turn whose session is %s ends as %s, and leaves the asks %j', async (reason, outcome, asks) => {
  const { runner, id, send, turns, session, openAsks } = await startAgent();
  await send('One');
  await runner.happen(id, 'session.ended', { reason });
  expect([await turns(), (await session()).lastTurn, await openAsks()]).toMatchObject([
    [{ outcome }],
    { outcome },
    asks,
  ]);
});

describe('the card of an agent that has died', () => {
  test('resumes it and sends its prompt once, at Retry', async () => {
    const { api, runner, id, send, openAsks, session } = await startAgent();
    await send('Fix it');
    await runner.happen(id, 'session.ended', { reason: 'exited', exitCode: 137 });
    const [ask] = await openAsks();
    expect(await session()).toMatchObject({ needsYou: true });
    const both = await Promise.all([1, 2].map(() => api.post(`/v1/asks/${ask.id}/answer`, { retry: true })));
    expect(both.map(({ status }) => status).sort()).toEqual([200, 409]);
    await expect.poll(() => runner.heard).toEqual(['Fix it', 'Fix it']);
    expect(await session()).toMatchObject({ needsYou: false, successorId: expect.any(String) });
  });

  test('stays until a turn begins in a session that goes on from it', async () => {
    const { api, runner, id, openAsks } = await startAgent();
    await runner.endTurn(id, { error: AUTH });
    const [ask] = await openAsks();
    let last = id;
    for (const reason of ['lost', 'stopped']) {
      await runner.happen(last, 'session.ended', { reason });
      last = (await api.call('POST /v1/sessions/{id}/resume', { id: last })).id;
    }
    expect(await openAsks()).toMatchObject([{ id: ask.id, detail: { agentGone: true } }]);
    await runner.endTurn(last);
    expect(await openAsks()).toEqual([]);
  });

  test('closes if its owner had seen the failure', async () => {
    const { api, runner, id, openAsks } = await startAgent();
    await runner.endTurn(id, { error: AUTH });
    await api.call('POST /v1/sessions/{id}/seen', { id });
    await runner.happen(id, 'session.ended', { reason: 'exited', exitCode: 0 });
    expect(await openAsks()).toEqual([]);
  });
});

test('a finished turn is unread until you look, and a key from before its end is no look', async () => {
  const { api, runner, id, session, status } = await startAgent();
  const isUnread = async () => (await session()).unread;
  const seconds = Math.floor(Date.now() / 1000);
  await runner.endTurn(id);
  await status({ keyAt: seconds - 5 });
  expect(await isUnread()).toBe(true);
  await api.call('POST /v1/sessions/{id}/seen', { id });
  expect(await isUnread()).toBe(false);
  await runner.endTurn(id, { outcome: 'interrupted' });
  expect(await isUnread()).toBe(false);
  await runner.endTurn(id);
  expect(await isUnread()).toBe(true);
  await status({ keyAt: seconds + 600 });
  expect(await isUnread()).toBe(false);
});

describe('a failed turn', () => {
  test('needs you until another begins', async () => {
    const { runner, id, send, session, openAsks } = await startAgent();
    const turnId = await runner.endTurn(id, { error: AUTH });
    expect(await openAsks()).toMatchObject([{ kind: 'error', detail: { turnId, error: AUTH } }]);
    expect(await session()).toMatchObject({ needsYou: true, lastTurn: { id: turnId, outcome: 'failed', error: AUTH } });
    await send('Something else');
    expect([await openAsks(), (await session()).needsYou]).toEqual([[], false]);
  });

  test('is retried once: with its prompt if it did nothing, and otherwise from where it stopped', async () => {
    const { api, runner, id, send, answer, openAsks } = await startAgent();
    await send('Fix it');
    await runner.endTurn(id, { error: AUTH });
    const [ask] = await openAsks();
    expect((await answer({ retry: 'at_reset' })).body.error.message).toContain('did not say when');
    const both = await Promise.all([1, 2].map(() => api.post(`/v1/asks/${ask.id}/answer`, { retry: true })));
    expect(both.map(({ status }) => status).sort()).toEqual([200, 409]);
    await expect.poll(() => runner.heard).toEqual(['Fix it', 'Fix it']);
    await runner.endTurn(id, { reply: 'Half done.', error: AUTH });
    await answer({ retry: true });
    await expect.poll(() => runner.heard).toEqual(['Fix it', 'Fix it', 'Continue from where you stopped.']);
  });

  test('continues at the reset, and not before', async () => {
    const { runner, id, send, answer, turns } = await startAgent();
    await send('Fix it');
    const error = limit(2000);
    await runner.endTurn(id, { error });
    await answer({ retry: 'at_reset' });
    await expect.poll(turns).toHaveLength(2);
    expect(Date.parse((await turns())[1].startedAt)).toBeGreaterThanOrEqual(Date.parse(error.retryAt));
  });

  test.each(['a message', 'a turn'])('does not continue at the reset once %s has come first', async (what) => {
    const { runner, id, send, answer, queued } = await startAgent();
    await runner.endTurn(id, { error: limit(3_600_000) });
    await answer({ retry: 'at_reset' });
    expect(await queued()).toMatchObject([{ waitingFor: 'time' }]);
    await (what === 'a turn' ? runner.endTurn(id) : send('Something else'));
    expect(await queued()).toEqual([]);
  });
});

describe('a run', () => {
  test('waits out a usage limit, and uses no step for that', async () => {
    const { runner, id, startRun, openAsks } = await startAgent();
    const run = await startRun();
    await runner.endTurn(id, { error: limit(1000) });
    await expect.poll(() => runner.heard).toEqual(['Work', 'Work']);
    const error = limit(3_600_000);
    await runner.endTurn(id, { error });
    await expect
      .poll(run)
      .toMatchObject({ state: 'waiting', paused: false, reason: expect.stringContaining('usage limit') });
    expect(await openAsks()).toMatchObject([{ detail: { continuesAt: error.retryAt } }]);
    // The engine goes on by itself.
    await runner.endTurn(id, { reply: 'Done.' });
    await expect.poll(run).toMatchObject({ state: 'done', steps: 1 });
    expect(runner.heard).toHaveLength(2);
  });

  test('waits for a login, which does not pause it, and goes on at Retry', async () => {
    const { runner, id, startRun, status, queued, answer } = await startAgent();
    const run = await startRun();
    await runner.endTurn(id, { error: AUTH });
    await expect.poll(run).toMatchObject({ state: 'waiting', reason: expect.stringContaining('sign the agent in') });
    const [{ notBefore }] = await queued();
    await status({ keyAt: 1 });
    expect([(await run()).paused, (await queued())[0].notBefore === notBefore]).toEqual([false, false]);
    await answer({ retry: true });
    await expect.poll(() => runner.heard).toEqual(['Work', 'Work']);
    await runner.endTurn(id, { reply: 'Done.' });
    await expect.poll(run).toMatchObject({ state: 'done' });
  });

  test('fails at an error that waiting does not mend, and is not ended by an idle status', async () => {
    const { runner, id, startRun } = await startAgent();
    const run = await startRun();
    runner.record(id, 'assistant.message', { text: 'Halfway.' });
    await runner.report(id, { busy: false });
    await runner.endTurn(id, { error: { kind: 'billing', text: 'Credit balance is too low' } });
    await expect.poll(run).toMatchObject({ state: 'failed', reason: expect.stringContaining('Credit balance') });
  });

  test('is paused by an interrupt', async () => {
    const { api, id, startRun } = await startAgent();
    const run = await startRun();
    expect(await api.call('POST /v1/sessions/{id}/interrupt', { id })).toMatchObject({
      lastTurn: { outcome: 'interrupted' },
    });
    expect(await run()).toMatchObject({ paused: true, reason: expect.stringContaining('interrupted') });
  });
});

test('with the machine offline, no key is promised, and a retry waits for it', async () => {
  const { api, runner, id, send, session, status, openAsks, queued } = await startAgent();
  await send('Fix it');
  await runner.endTurn(id, { error: AUTH });
  const list = { id: 'a', title: 'Go on?', text: '', options: [{ label: 'Yes' }] };
  await status({ activity: 'waiting', hold: 'dialog', dialog: { screen: '', list } });
  const asks = Object.fromEntries((await openAsks()).map((ask) => [ask.kind, `/v1/asks/${ask.id}/answer`]));
  runner.cut();
  await expect.poll(session).toMatchObject({ connectivity: 'offline' });

  const refusals = await Promise.all([
    api.post(`/v1/sessions/${id}/interrupt`),
    api.patch(`/v1/sessions/${id}`, { mode: 'plan' }),
    api.post(asks.dialog, { option: 'Yes' }),
  ]);
  expect(refusals.map(({ body }) => body.error.code)).toEqual(Array(3).fill('runner_offline'));
  expect((await api.post(asks.error, { retry: true })).status).toBe(200);
  expect(await openAsks()).toMatchObject([{ kind: 'dialog' }]);
  expect(await queued()).toMatchObject([{ text: 'Fix it', waitingFor: 'runner' }]);
  await runner.connect();
  await status();
  await expect.poll(() => runner.heard).toEqual(['Fix it', 'Fix it']);
});

test("a list's card offers only what the owner allows, and another list gets another card", async () => {
  const { status, openAsks, answer } = await startAgent();
  const options = [{ label: 'Yes' }, { label: 'Yes, and never ask', mode: 'yolo' }];
  const show = (id, screen) =>
    status({
      activity: 'waiting',
      hold: 'dialog',
      dialog: { screen, list: { id, title: `List ${id}`, text: '', options } },
    });
  await show('a', 'cursor on the first');
  const [first] = await openAsks();
  expect(first).toMatchObject({ kind: 'dialog', title: 'List a', detail: { options: ['Yes'] } });
  expect((await answer({ option: 'Yes, and never ask' })).status).toBe(400);
  await show('a', 'cursor on the second');
  expect(await openAsks()).toMatchObject([{ id: first.id, detail: { screen: 'cursor on the second' } }]);
  await show('b', 'another');
  expect(await openAsks()).toMatchObject([{ id: expect.not.stringMatching(first.id), title: 'List b' }]);
});
