import { SOCKET_CLOSE, TAG_HEADER } from '@farhand/protocol';
import { beforeAll, expect, it } from 'vitest';
import { Api } from '../support/api.ts';
import { NO_ACCESS_RECHECK } from '../support/clock.ts';
import { addScriptedRunner } from '../support/scripted-runner.ts';
import { openTab } from '../support/tab.ts';
import { twoNodes } from './support/pair.ts';
import { describeWithRedis } from './support/redis.ts';

// No server here reads again by the clock, so each new answer comes of a wake-up from the other node.
describeWithRedis("a console's socket on one node, and changes on the other", () => {
  const pair = twoNodes(() => NO_ACCESS_RECHECK);
  let runner;
  let repo;
  beforeAll(async () => {
    ({ runner, repo } = await addScriptedRunner(pair.a.api));
    return () => runner.cut();
  });

  const start = async () => (await pair.a.api.startSession(repo.id, { engine: 'claude' })).id;
  const rename = (id, name) => pair.a.api.call('PATCH /v1/sessions/{id}', { id, body: { name } });
  async function addGuest(name, role?) {
    const guest = await pair.site.addMember(name, role);
    return { ...guest, tab: await openTab(new Api(pair.b.api.url, guest.token)) };
  }

  it('pushes what a machine reports, and that it went and came back', async () => {
    const id = await start();
    const tab = await openTab(pair.b.api);
    const [asks, runners] = [await tab.open('/v1/asks?state=open'), await tab.open('/v1/runners')];
    runner.beginTurn(id, 'Work');
    await runner.endTurn(id, { error: { kind: 'auth', text: 'Sign in again' } });
    await expect.poll(() => asks.last().items).toContainEqual(expect.objectContaining({ sessionId: id }));

    runner.cut();
    await expect.poll(() => runners.last().items[0].connectivity).toBe('offline');
    await runner.connect();
    await expect.poll(() => runners.last().items[0].connectivity).toBe('online');
  });

  it('sends no answer that the tab has already', async () => {
    const id = await start();
    const tag = (await pair.a.api.get('/v1/runners')).headers.get(TAG_HEADER);
    const tab = await openTab(pair.b.api);
    const [runners, session] = [await tab.open('/v1/runners', { tag }), await tab.open(`/v1/sessions/${id}`)];
    for (const name of ['One', 'Two']) {
      await rename(id, name);
      await expect.poll(() => session.last().name).toBe(name);
    }
    expect(runners.answers()).toEqual([]);
  });

  it("tells a teammate of a session only while it is shared, and ends that session's channels alone", async () => {
    const [id, other] = [await start(), await start()];
    const { tab, userId } = await addGuest('teammate');
    const [list, one] = [await tab.open('/v1/sessions'), await tab.open(`/v1/sessions/${other}`)];
    for (const path of ['events/socket', 'terminal', 'seen/socket'])
      expect((await tab.open(`/v1/sessions/${other}/${path}`)).closedWith()).toBe(SOCKET_CLOSE.notOpened);
    await rename(other, 'Private words');

    await pair.a.api.call('PUT /v1/sessions/{id}/shares/{userId}', { id, userId, body: { access: 'view' } });
    await expect.poll(() => list.last().items.map((session) => session.id)).toEqual([id]);
    const channels = [
      await tab.open(`/v1/sessions/${id}/events/socket`),
      await tab.open(`/v1/sessions/${id}/seen/socket`),
    ];
    await pair.a.api.call('DELETE /v1/sessions/{id}/shares/{userId}', { id, userId });
    await expect.poll(() => list.last().items).toEqual([]);
    for (const { closedWith } of channels) await expect.poll(closedWith).toBe(SOCKET_CLOSE.denied);

    expect(one.answers().map(({ status }) => status)).toEqual([404]);
    expect(JSON.stringify(tab.frames)).not.toContain('Private words');
  });

  it('follows a role, and closes when its member is removed', async () => {
    const { tab, userId } = await addGuest('admin', 'admin');
    const invitations = await tab.open('/v1/invitations');
    await pair.a.api.call('POST /v1/invitations', { body: { role: 'member', note: 'For a friend' } });
    await expect.poll(() => JSON.stringify(invitations.last())).toContain('For a friend');
    await pair.a.api.patch(`/v1/members/${userId}`, { role: 'member' });
    await expect.poll(() => invitations.last().status).toBe(403);
    await pair.a.api.delete(`/v1/members/${userId}`);
    expect(await tab.closed).toBe(SOCKET_CLOSE.denied);
  });

  it('shows who is watching as they come and go', async () => {
    const id = await start();
    const watchers = await (await openTab(pair.b.api)).open(`/v1/sessions/${id}/watchers`);
    const near = await openTab(pair.a.api);
    await near.open(`/v1/sessions/${id}/events/socket`);
    await expect.poll(() => watchers.last().items).toHaveLength(1);
    near.socket.send(JSON.stringify({ type: 'close', channel: 1 }));
    await expect.poll(() => watchers.last().items).toEqual([]);
  });

  it("serves a request once, with no more rights than the tab's own", async () => {
    const id = await start();
    const patch = { method: 'PATCH', body: JSON.stringify({ name: 'Over the socket' }) };
    const stranger = (await addGuest('stranger')).tab;
    expect((await stranger.open(`/v1/sessions/${id}`, { once: patch })).last().status).toBe(404);
    const { token } = await pair.a.api.call('POST /v1/tokens', { body: { name: 'reader', readOnly: true } });
    const reader = await openTab(new Api(pair.b.api.url, token));
    expect((await reader.open(`/v1/sessions/${id}`, { once: patch })).last().status).toBe(403);
    const tab = await openTab(pair.b.api);
    expect((await tab.open(`/v1/sessions/${id}`, { once: patch })).last()).toMatchObject({ name: 'Over the socket' });
    for (const [method, path] of [
      ['POST', '/v1/sign-out'],
      ['GET', '/v1/org/export'],
      ['GET', `/v1/sessions/${id}/terminal`],
    ])
      expect((await tab.open(path, { once: { method } })).closedWith(), path).toBe(SOCKET_CLOSE.notOpened);
  });

  it('opens no other route, and outlasts frames that make no sense', async () => {
    const id = await start();
    const tab = await openTab(pair.b.api);
    for (const frame of ['{', 'null', Buffer.of(1), Buffer.alloc(9), '{"type":"open","channel":-1}'])
      tab.socket.send(frame);
    for (const path of ['/v1/live', '/v1/org/export', `/v1/sessions/${id}/events/stream`, '/v1/../metrics', '/v1/%'])
      expect((await tab.open(path)).closedWith(), path).toBe(SOCKET_CLOSE.notOpened);
    expect((await tab.open('/v1/sessions?state=asleep')).last().status).toBe(400);
  });
});
