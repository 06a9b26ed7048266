import { randomUUID } from 'node:crypto';
import { BEAT_INTERVAL_MS } from '@farhand/protocol';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { Site } from '../faults/support/site.ts';
import type { Api } from '../support/api.ts';
import { openChat } from '../support/chat.ts';
import { withoutIntervalsFrom } from '../support/clock.ts';
import { startPushServer } from '../support/push-server.ts';
import { addScriptedRunner } from '../support/scripted-runner.ts';

// This server does not sweep, so each test here passes only by the wake-up that it names.
let site: Site;
let push;
beforeAll(async () => {
  push = await startPushServer();
  site = await Site.start(undefined, { FARHAND_PUSH_HOSTS: push.origin });
});
afterAll(async () => {
  await site?.close();
  push.close();
});

/** An org of the test's own, with an agent's session. */
async function startAgent() {
  const { api } = await site.addOrg();
  const { runner, repo } = await addScriptedRunner(api);
  onTestFinished(() => runner.cut());
  const { id } = await api.startSession(repo.id);
  return { api, runner, repo, id };
}

test('an event wakes its follower', async () => {
  // A follower also reads at each beat, so this server has none. No link could live on it.
  const site = await Site.start(undefined, withoutIntervalsFrom(BEAT_INTERVAL_MS));
  onTestFinished(() => site.close());
  const chat = await openChat(site.api);
  const url = site.api.urlOf('GET /v1/chats/{id}/events/socket', { id: chat.id });
  const socket = new WebSocket(url, { headers: { authorization: `Bearer ${site.api.token}` } });
  onTestFinished(() => socket.terminate());
  const frames = [];
  socket.on('message', (frame) => frames.push(JSON.parse(frame)));
  // The beat comes after the one read that needs no wake-up.
  await expect.poll(() => frames).toEqual([{ type: 'beat', head: 0 }]);
  await chat.post('/help');
  await expect.poll(() => frames.flatMap(({ items = [] }) => items.map(({ type }) => type))).toContain('user.message');
});

test('a message to a chat wakes the chat', async () => {
  const chat = await openChat(site.api);
  await chat.post('/help');
  await expect.poll(async () => (await chat.events()).at(-1).type).toBe('turn.ended');
});

test("a message, and the end of a turn, wake a session's queue", async () => {
  const { api, runner, id } = await startAgent();
  const send = (text) => api.call('POST /v1/sessions/{id}/messages', { id, body: { id: randomUUID(), text } });
  await send('At once');
  await expect.poll(() => runner.heard).toEqual(['At once']);
  await runner.report(id, { busy: true });
  await send('After the turn');
  await runner.report(id, { busy: false });
  await expect.poll(() => runner.heard).toEqual(['At once', 'After the turn']);
});

test('a notification wakes its delivery', async () => {
  const { api, runner, id } = await startAgent();
  const phone = push.addBrowser();
  await api.call('POST /v1/notifications/subscribe', { body: phone.subscription });
  await site.sql`update sessions set used_at = null where id = ${id}`;
  await runner.endTurn(id, { error: { kind: 'other', text: 'API Error: 529' } });
  await expect.poll(() => phone.received).toMatchObject([{ kind: 'error' }]);
});

describe('a run is woken', () => {
  async function startRun(api: Api, session: string) {
    const { runId: id } = await api.tool('start_work', { session, objective: 'Work' });
    return () => api.call('GET /v1/runs/{id}', { id });
  }

  /** Each of these is seen only by a new look at the run, so the looks that were already under way get used up. */
  async function openAndCloseDialogs({ runner, id }, run) {
    const report = (status) => runner.link.peer.request('session.status', { sessionId: id, ...status });
    for (const _ of [1, 2, 3]) {
      await report({ activity: 'waiting', hold: 'dialog' });
      await expect.poll(run).toMatchObject({ state: 'waiting' });
      await report({ activity: 'working', hold: 'turn' });
      await expect.poll(run).toMatchObject({ state: 'running' });
    }
  }

  test("by its session's status", async () => {
    const agent = await startAgent();
    await agent.runner.report(agent.id, { busy: true });
    await openAndCloseDialogs(agent, await startRun(agent.api, agent.id));
  });

  test('by a change to its message', async () => {
    const agent = await startAgent();
    const { api, runner, id } = agent;
    await runner.report(id, { busy: true });
    const run = await startRun(api, id);
    await openAndCloseDialogs(agent, run);
    const [{ id: messageId }] = await api.list('GET /v1/sessions/{id}/messages', { id });
    await api.call('POST /v1/sessions/{id}/messages/{messageId}/cancel', { id, messageId });
    await expect.poll(run).toMatchObject({ paused: true });
  });

  test('by a batch of events', async () => {
    const agent = await startAgent();
    const { api, runner, id } = agent;
    runner.hasTurns = true;
    const run = await startRun(api, id);
    await expect.poll(() => runner.heard).toEqual(['Work']);
    await expect.poll(() => api.list('GET /v1/sessions/{id}/messages', { id })).toEqual([]);
    await openAndCloseDialogs(agent, run);
    // Only a look at the run finds that its time is up, and no status follows this batch.
    await site.sql`update runs set deadline_at = now() - interval '1 hour' where session_id = ${id}`;
    const events = [
      { key: 'reply', at: new Date().toISOString(), type: 'assistant.message', data: { text: 'Halfway.' } },
    ];
    await runner.link.peer.request('events.append', { sessionId: id, events, cursors: {} });
    await expect.poll(run).toMatchObject({ state: 'failed', reason: expect.stringContaining('time limit') });
  });
});

describe('a task is passed on', () => {
  async function assign({ api, runner, id: sessionId }) {
    const task = {
      id: randomUUID(),
      name: 'assign_task',
      input: { title: 'Which?', why: 'To go on.', kind: 'answer' },
    };
    await runner.happen(sessionId, 'task.requested', task);
    return async () => (await api.call('GET /v1/asks/{id}', { id: task.id })).sessionId;
  }

  test('when a successor starts', async () => {
    const agent = await startAgent();
    const holder = await assign(agent);
    await agent.runner.happen(agent.id, 'session.ended', { reason: 'lost' });
    const successor = await agent.api.startSession(agent.repo.id);
    await expect.poll(holder).toBe(successor.id);
  });

  test('when the server ends a session whose successor is already live', async () => {
    const agent = await startAgent();
    const { api, runner, repo, id } = agent;
    const holder = await assign(agent);
    const successor = await api.startSession(repo.id, { conversationId: id });
    runner.cut();
    runner.sessions.delete(id);
    await runner.connect();
    await expect.poll(holder).toBe(successor.id);
  });
});
