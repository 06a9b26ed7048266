import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openChat } from '../support/chat.ts';
import { startStack } from '../support/stack.ts';
import { isRunning, until } from '../support/wait.ts';

let stack;
let api;
const session = async (id) => (await api.get(`/v1/sessions/${id}`)).body;
const codes = (result) => result.notices.map((notice) => notice.code);
const reaped = (id) => until('the reap', async () => (await session(id)).endReason === 'idle');

beforeAll(async () => {
  stack = await startStack({ serverEnv: { FARHAND_IDLE_SECONDS: '8' } });
  api = stack.api;
});
afterAll(() => stack?.close());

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

  test('is kept by a visible viewer, and not by a hidden one or by repainting', async () => {
    const repo = await stack.addRepo({ name: 'watched' });
    const { id } = await api.startSession(repo.id, { prompt: 'while :; do printf .; read -t 0.2; done' });
    const viewer = await api.terminal(id);
    await outlive(repo);
    expect((await session(id)).state).toBe('live');
    viewer.send({ type: 'visibility', visible: false });
    await reaped(id);
    await viewer.closed;
    expect(viewer.frames.at(-1).type).toBe('exit');
  });

  test('is kept by a silent background job, and says why once', async () => {
    const repo = await stack.addRepo({ name: 'busy' });
    const { id } = await api.startSession(repo.id, { prompt: 'sleep 600 &' });
    const notices = async () => (await api.events(id)).filter(({ type }) => type === 'notice');
    await until('the reap to be declined', async () => (await notices()).length);
    await outlive(repo);
    expect(await notices()).toMatchObject([
      { data: { code: 'reap_declined', text: expect.stringMatching(/job|running/) } },
    ]);
    expect((await session(id)).state).toBe('live');
  });

  test('is deleted once it has been ended for longer than the org keeps sessions', async () => {
    const repo = await stack.addRepo({ name: 'kept' });
    const [old, recent] = [await api.startSession(repo.id), await api.startSession(repo.id)];
    for (const { id } of [old, recent]) await api.post(`/v1/sessions/${id}/stop`);
    await stack.sql`update sessions set ended_at = now() - interval '31 days' where id = ${old.id}`;
    await api.patch('/v1/org', { retentionDays: 30 });
    await until('the old session to go', async () => (await session(old.id)).error);
    expect((await session(recent.id)).state).toBe('ended');
  });

  test('is left alone while its runner is offline', async () => {
    const machine = await stack.addMachine({ repos: [{ name: 'away' }] });
    const { id } = await api.startSession((await machine.listedRepo('away')).id);
    await machine.stopRunner();
    await outlive(await stack.addRepo({ name: 'clock' }));
    expect((await session(id)).state).toBe('live');
    await machine.startRunner();
    await reaped(id);
  });
});
