import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openChat } from '../support/chat.ts';
import { QUICK_SWEEP } from '../support/cli.ts';
import { startStack } from '../support/stack.ts';
import { isRunning, until } from '../support/wait.ts';

let stack;
let api;
const session = (id) => api.call('GET /v1/sessions/{id}', { id });
const codes = (result) => result.notices.map((notice) => notice.code);
const reaped = (id) => until('the reap', async () => (await session(id)).endReason === 'idle');

beforeAll(async () => {
  stack = await startStack({ serverEnv: { FARHAND_IDLE_SECONDS: '8', ...QUICK_SWEEP } });
  api = stack.api;
});
afterAll(() => stack?.close());

const makeIdle = (id) => stack.sql`update sessions set last_active_at = now() - interval '1 hour' where id = ${id}`;

/** Resolves once a sweep that began after this call has reaped. */
async function sweepReaps(repo) {
  const { id } = await api.startSession(repo.id);
  await makeIdle(id);
  await reaped(id);
}

/** Calls `use` until a session opened later, and left alone, has been reaped. */
async function outlive(repo, use = () => {}) {
  const control = await api.startSession(repo.id);
  await until('a later session to be reaped', async () => {
    await use();
    return (await session(control.id)).endReason === 'idle';
  });
}

describe.concurrent('an idle session', () => {
  test('is reaped, which the next read says and the one after does not', async () => {
    const [chat, bystander] = [await openChat(api), await openChat(api)];
    const first = await chat.run('/read demo');
    const { pid } = await session(first.sessionId);
    await makeIdle(first.sessionId);
    await reaped(first.sessionId);
    expect(isRunning(pid)).toBe(false);
    const ended = (await api.events(first.sessionId)).at(-1);
    expect(ended).toMatchObject({ type: 'session.ended', data: { reason: 'idle' } });
    expect((await chat.events()).at(-1).data).toMatchObject({ code: 'session_reaped', sessionId: first.sessionId });
    expect(await bystander.events()).toEqual([]);

    const next = await api.tool('read_terminal', { repo: 'demo' });
    expect(codes(next)).toEqual(['session_opened', 'previous_session_reaped']);
    expect(next.notices[1].text).toContain(`reaped at ${ended.at.slice(0, 16).replace('T', ' ')} UTC`);
    expect(next.notices[1].text).toContain('idle for 8 seconds');
    expect(await api.tool('read_terminal', { repo: 'demo' })).toMatchObject({ sessionId: next.sessionId, notices: [] });
  });

  test('is kept by reads from a chat alone', async () => {
    const repo = await stack.addRepo({ name: 'chatted' });
    const chat = await openChat(api, { repoId: repo.id });
    const { sessionId } = await chat.run('/read');
    await outlive(repo, async () => expect(await chat.run('/read')).toMatchObject({ sessionId, notices: [] }));
    expect((await session(sessionId)).state).toBe('live');
  });

  test('is kept by a visible viewer', async () => {
    const repo = await stack.addRepo({ name: 'watched' });
    const { id } = await api.startSession(repo.id);
    const viewer = await api.terminal(id);
    await outlive(repo);
    expect((await session(id)).state).toBe('live');
    await viewer.close();
  });

  test('is not kept by a viewer that has been hidden, or by repainting', async () => {
    const repo = await stack.addRepo({ name: 'hidden' });
    const { id } = await api.startSession(repo.id, { prompt: 'while :; do printf .; read -t 0.2; done' });
    const viewer = await api.terminal(id);
    await until('a repaint', () => viewer.screen().includes('..'));
    viewer.send({ type: 'visibility', visible: false });
    await reaped(id);
    await viewer.closed;
    expect(viewer.frames.at(-1).type).toBe('exit');
  });

  test('is kept by a silent background job, and says why once', async () => {
    const repo = await stack.addRepo({ name: 'busy' });
    const { id } = await api.startSession(repo.id, { prompt: 'sleep 600 &' });
    const notices = async () => (await api.events(id)).filter(({ type }) => type === 'notice');
    await until('the job to start', async () =>
      /\[1] \d+/.test((await api.call('GET /v1/sessions/{id}/screen', { id })).text),
    );
    await until('its receipt', async () => (await api.list('GET /v1/sessions/{id}/messages', { id })).length === 0);
    await makeIdle(id);
    await until('the reap to be declined', async () => (await notices()).length);
    await sweepReaps(repo);
    expect(await notices()).toMatchObject([
      { data: { code: 'reap_declined', text: expect.stringMatching(/job|running/) } },
    ]);
    expect((await session(id)).state).toBe('live');
  });

  test('is deleted once it has been ended for longer than the org keeps sessions', async () => {
    const repo = await stack.addRepo({ name: 'kept' });
    const [old, recent] = [await api.startSession(repo.id), await api.startSession(repo.id)];
    for (const { id } of [old, recent]) await api.call('POST /v1/sessions/{id}/stop', { id });
    await stack.sql`update sessions set ended_at = now() - interval '31 days' where id = ${old.id}`;
    await api.call('PATCH /v1/org', { body: { retentionDays: 30 } });
    await until('the old session to go', async () => (await api.get(`/v1/sessions/${old.id}`)).status === 404);
    expect((await session(recent.id)).state).toBe('ended');
  });

  test('is left alone while its runner is offline', async () => {
    const machine = await stack.addMachine({ repos: [{ name: 'away' }] });
    const { id } = await api.startSession((await machine.listedRepo('away')).id);
    await machine.stopRunner();
    await makeIdle(id);
    await sweepReaps(await stack.addRepo({ name: 'clock' }));
    expect((await session(id)).state).toBe('live');
    await machine.startRunner();
    await reaped(id);
  });
});
