import { randomUUID } from 'node:crypto';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { readPairing } from '../../apps/runner/src/state/pairing.ts';
import { Api } from '../support/api.ts';
import { QUICK_SWEEP } from '../support/cli.ts';
import { startPushServer } from '../support/push-server.ts';
import { addScriptedRunner, ScriptedRunner } from '../support/scripted-runner.ts';
import { type Stack, startStack } from '../support/stack.ts';
import { columnsWith } from '../support/walk-routes.ts';
import { startReceiver } from '../support/webhook-receiver.ts';

const HOUR_MS = 3_600_000;

let stack: Stack;
let runner: ScriptedRunner;
let receiver;
let pushService;
let repoId: string;

beforeAll(async () => {
  [receiver, pushService] = [await startReceiver(), await startPushServer()];
  const hosts = { FARHAND_WEBHOOK_HOSTS: receiver.origin, FARHAND_PUSH_HOSTS: pushService.origin };
  stack = await startStack({ repos: [], serverEnv: { ...hosts, ...QUICK_SWEEP, FARHAND_OFFLINE_SECONDS: '0.2' } });
  await stack.stopRunner();
  runner = new ScriptedRunner(readPairing(stack.machine.home));
  await runner.connect();
  repoId = (await stack.machine.listedRepo('scripted')).id;
});
afterEach(async () => {
  await stack.sql`delete from webhooks`;
  await stack.sql`delete from push_subscriptions`;
  receiver.hangUp();
  runner.hasTurns = false;
  for (const id of [...runner.sessions.keys()]) await runner.happen(id, 'session.ended', { reason: 'stopped' });
});
afterAll(async () => {
  runner?.cut();
  await stack?.close();
  receiver.close();
  pushService.close();
});

const add = (options = {}, api = stack.api) => receiver.addWebhook(api, options);
const start = async () => (await stack.api.startSession(repoId)).id;
const listed = async ({ id }, api = stack.api) => (await api.list('GET /v1/webhooks')).find((one) => one.id === id);
const deliveries = ({ id }, api = stack.api) => api.list('GET /v1/webhooks/{id}/deliveries', { id });
const change = ({ id }, body, api = stack.api) => api.call('PATCH /v1/webhooks/{id}', { id, body });
const resend = ({ id }, delivery, api = stack.api) => api.post(`/v1/webhooks/${id}/deliveries/${delivery.id}/resend`);
const rowsOf = ({ id }) => stack.sql`select * from outbox where webhook_id = ${id} order by position`;
const retryNow = ({ id }) => stack.sql`update outbox set due_at = now() where webhook_id = ${id}`;
const untilFailures = (hook, count) => expect.poll(async () => (await rowsOf(hook))[0]?.failures).toBe(count);

/** All that it gets, once nothing more is on its way, in the order in which it was recorded. */
async function settled(hook) {
  await expect.poll(async () => (await rowsOf(hook)).filter(({ state }) => state === 'pending')).toEqual([]);
  const order = (await rowsOf(hook)).map(({ id }) => id);
  const place = ({ headers }) => order.indexOf(headers['webhook-id']);
  return hook.tries.toSorted((one, other) => place(one) - place(other)).map(({ payload }) => payload);
}
async function subscribedPhone() {
  const phone = pushService.addBrowser();
  await stack.api.call('POST /v1/notifications/subscribe', { body: phone.subscription });
  return phone;
}
/** Ends this many turns, which the server gets as one batch. */
async function endTurns(id, count) {
  for (let turn = 0; turn < count; turn++)
    runner.record(id, 'turn.ended', { turnId: runner.beginTurn(id, `Prompt ${turn}`), outcome: 'completed' });
  await runner.report(id, { turnId: undefined, busy: false });
}
/** A sweep ends by forgetting old deliveries, so the second to do so ran whole. */
async function swept(hook) {
  for (const key of ['first', 'second']) {
    await stack.sql`insert into outbox (org_id, channel, webhook_id, key, content, state, due_at)
      values (${stack.org.orgId}, 'webhook', ${hook.id}, ${key}, '{}', 'sent', now() - interval '30 days')`;
    await expect.poll(() => stack.sql`select from outbox where key = ${key}`).toHaveLength(0);
  }
  return settled(hook);
}

test('each event is sent once, signed, masked and bounded, though its owner is at the session', async () => {
  const [hook, asksOnly] = [await add(), await add({ events: ['ask.opened'] })];
  const [sessionId, askId] = [await start(), randomUUID()];
  await stack.sql`update sessions set used_at = now() where id = ${sessionId}`;
  await runner.happen(sessionId, 'assistant.message', { text: 'From another day.', imported: true });
  await runner.happen(sessionId, 'ask.raised', { id: askId, kind: 'permission', title: 'Run deploy', detail: {} });
  const turnId = await runner.endTurn(sessionId, { reply: `Use ${hook.secret} ${'🙂'.repeat(9000)} Done.` });
  await endTurns(sessionId, 2);
  const cut = runner.beginTurn(sessionId, 'One more.');
  await runner.happen(sessionId, 'session.ended', { reason: 'exited', exitCode: 3 });

  const about = { sessionId, repoId, repoName: 'scripted', runnerName: 'machine1', engine: 'claude' };
  const reply = expect.stringMatching(/^Use \[masked\] 🙂{900,1000}.*left out.*🙂 Done\.$/u);
  expect(await settled(hook)).toMatchObject([
    {
      type: 'ask.opened',
      data: { ...about, askId, kind: 'permission', url: `${stack.url}/inbox?ask=${askId}&org=${stack.org.orgId}` },
    },
    { type: 'turn.ended', data: { ...about, turnId, outcome: 'completed', error: null, prompt: 'Go on.', reply } },
    {
      type: 'turn.ended',
      data: { prompt: 'Prompt 0', url: `${stack.url}/sessions/${sessionId}?org=${stack.org.orgId}` },
    },
    { type: 'turn.ended', data: { prompt: 'Prompt 1' } },
    { type: 'ask.opened', data: { kind: 'error' } },
    { type: 'turn.ended', data: { turnId: cut, outcome: 'failed', error: { kind: 'other' } } },
    {
      type: 'session.ended',
      timestamp: expect.stringMatching(/Z$/),
      data: { ...about, reason: 'exited', exitCode: 3 },
    },
  ]);
  expect(await settled(asksOnly)).toMatchObject([{ type: 'ask.opened' }, { type: 'ask.opened' }]);
  expect((await deliveries(asksOnly))[0]).toMatchObject({ state: 'sent', payload: asksOnly.received[1] });
});

test('a run is told when it is done, stopped or failed', async () => {
  const [hook, session] = [await add({ events: ['run.ended'] }), await start()];
  runner.hasTurns = true;
  async function work(objective) {
    await stack.api.tool('start_work', { session, objective });
    await expect.poll(() => runner.heard.join()).toContain(objective);
  }
  await work('Fix the build');
  await runner.endTurn(session, { reply: 'Fixed.' });
  await expect.poll(() => hook.received).toHaveLength(1);
  await work('Fix the docs');
  await stack.api.tool('stop_work', { session });
  await runner.endTurn(session);
  await work('Fix the tests');
  await runner.happen(session, 'session.ended', { reason: 'lost' });
  expect((await settled(hook)).map(({ data }) => data)).toMatchObject([
    { sessionId: session, state: 'done', title: 'Fix the build', verified: false },
    { state: 'stopped', title: 'Fix the docs' },
    { state: 'failed', title: 'Fix the tests' },
  ]);
});

test('a delivery commits with its fact, or neither does', async () => {
  const [hook, id] = [await add({ events: ['turn.ended'] }), await start()];
  await stack.sql`revoke insert on outbox from farhand_tenant`;
  await expect(runner.endTurn(id)).rejects.toThrow();
  await stack.sql`grant insert on outbox to farhand_tenant`;
  expect(await stack.api.list('GET /v1/sessions/{id}/turns', { id })).toEqual([]);
  await runner.report(id);
  expect(await settled(hook)).toHaveLength(1);
});

test('an absence is told once, with no turn going, to those who see that machine, and a restart is none', async () => {
  const events = ['runner.offline'];
  const [friend, stranger] = [await stack.addMember('sees-machine'), await stack.addMember('sees-no-machine')];
  const { runner: idle, repo } = await addScriptedRunner(stack.api);
  onTestFinished(() => stack.api.call('DELETE /v1/runners/{id}', { id: repo.runnerId }));
  await stack.api.put(`/v1/repos/${repo.id}/shares/${friend.userId}`, { access: 'view' });
  const [hook, friends, strangers] = await Promise.all(
    [stack, friend, stranger].map(({ api }) => add({ events }, api)),
  );
  idle.cut();
  await expect.poll(() => hook.received).toHaveLength(1);
  const late = await add({ events });
  const told = { type: 'runner.offline', data: { runnerId: repo.runnerId, runnerName: 'scripted' } };
  expect(await swept(hook)).toMatchObject([told]);
  expect([await settled(friends), await rowsOf(strangers), await rowsOf(late)]).toMatchObject([[told], [], []]);
  await stack.api.delete(`/v1/repos/${repo.id}/shares/${friend.userId}`);
  expect(await deliveries(friends, friend.api)).toMatchObject([{ payload: null }]);

  await idle.connect();
  idle.cut();
  await expect.poll(() => hook.received).toMatchObject([told, told]);

  // The connected machine was last heard longer ago than the limit, but the server has only just started.
  await stack.stopServer();
  await stack.sql`update webhooks set created_at = now() - interval '1 hour'`;
  await stack.sql`update runners set last_seen_at = now() - interval '20 minutes' where id <> ${repo.runnerId}`;
  onTestFinished(async () => {
    await stack.restartServer({ FARHAND_OFFLINE_SECONDS: '0.2' });
    await runner.connect();
  });
  stack.serverEnv.FARHAND_OFFLINE_SECONDS = '600';
  await stack.startServer();
  expect(await swept(hook)).toHaveLength(2);
});

test('a failure is tried again for days under one id, and Retry-After is honoured within bounds', async () => {
  const after = (value) => [429, { 'retry-after': value }];
  const elsewhere = receiver.addEndpoint();
  const inTwoHours = new Date(Date.now() + 2 * HOUR_MS).toUTCString();
  const answers = [
    after('3600'),
    after(inTwoHours),
    after('99999999999'),
    after('1'),
    [307, { location: elsewhere.url }],
  ];
  const hook = await add({ events: ['turn.ended'], answers, otherwise: [500] });
  await runner.endTurn(await start());
  const waits = [];
  for (let failures = 1; failures <= 10; failures++) {
    await untilFailures(hook, failures);
    const [{ nextTryAt, note }] = await deliveries(hook);
    waits.push(Math.round(((Date.parse(nextTryAt) - Date.now()) / HOUR_MS) * 2) / 2);
    if (failures === 5) expect(note).toContain('A redirect is not followed');
    if (failures === 1) expect(await listed(hook)).toMatchObject({ retrying: 1, failed: 0 });
    await retryNow(hook);
  }
  await settled(hook);
  expect(waits).toEqual([1, 2, 24, 0.5, 2, 5, 10, 14, 20, 24]);
  const [failed] = await deliveries(hook);
  expect(failed).toMatchObject({ state: 'failed', note: 'It answered 500 Internal Server Error.', nextTryAt: null });
  expect(await listed(hook)).toMatchObject({ retrying: 0, failed: 1, stoppedBecause: null });

  hook.otherwise = [204];
  expect((await resend(hook, failed)).body.state).toBe('pending');
  await expect.poll(() => hook.received).toEqual([failed.payload]);
  expect(hook.tries.map(({ headers }) => headers['webhook-id'])).toEqual(Array(12).fill(failed.id));
  const stamps = hook.tries.map(({ headers }) => Number(headers['webhook-timestamp']));
  expect([stamps.at(-1) > stamps[0], elsewhere.tries]).toEqual([true, []]);
});

test('410 stops it and says so, and it can be started again at another address', async () => {
  const [phone, id] = [await subscribedPhone(), await start()];
  const hook = await add({ events: ['turn.ended'], answers: [[503, { 'retry-after': '3600' }], [410]] });
  await runner.endTurn(id, { outcome: 'interrupted' });
  await untilFailures(hook, 1);
  await runner.endTurn(id, { outcome: 'interrupted' });
  await expect.poll(() => phone.received).toMatchObject([{ body: expect.stringContaining('410 Gone') }]);
  await runner.endTurn(id, { outcome: 'interrupted' });
  expect((await listed(hook)).stoppedBecause).toContain('410 Gone');
  const missed = await deliveries(hook);
  expect(missed).toMatchObject([{ state: 'failed' }, { state: 'failed' }]);
  expect((await resend(hook, missed[1])).status).toBe(409);
  expect((await stack.api.post(`/v1/webhooks/${hook.id}/test`)).status).toBe(409);

  const moved = Object.assign(receiver.addEndpoint(), { secret: hook.secret });
  expect(await change(hook, { url: moved.url, active: true })).toMatchObject({ stoppedBecause: null });
  await resend(hook, missed[1]);
  await expect.poll(() => moved.received).toEqual([missed[1].payload]);
  expect((await change(hook, { active: false })).stoppedBecause).toBe('You stopped it.');
});

test('a test is tried once, and only so many go in a minute', async () => {
  const hook = await add({ answers: [[500]] });
  const sendTest = () => stack.api.post(`/v1/webhooks/${hook.id}/test`);
  const statuses = (await Promise.all(Array.from({ length: 11 }, sendTest))).map(({ status }) => status);
  expect(statuses.sort()).toEqual([...Array(10).fill(200), 429]);
  expect(await settled(hook)).toMatchObject(Array(10).fill({ type: 'webhook.test', data: { webhookId: hook.id } }));
  expect(await listed(hook)).toMatchObject({ retrying: 0, failed: 1 });
  const paged = await stack.api.list('GET /v1/webhooks/{id}/deliveries', { id: hook.id, query: { limit: 3 } });
  expect(paged).toEqual(await deliveries(hook));
});

test('it is for what its owner may see at each try, at a resend and in the list', async () => {
  const { api, userId } = await stack.addMember('teammate', 'admin');
  const hook = await add({ events: ['turn.ended'], answers: [[503, { 'retry-after': '3600' }]] }, api);
  const [shared, unshared] = [await start(), await start()];
  const share = `/v1/sessions/${shared}/shares/${userId}`;
  await stack.api.put(share, { access: 'view' });
  await runner.endTurn(unshared, { reply: 'Never theirs.' });
  await runner.endTurn(shared, { reply: 'Theirs for now.' });
  await untilFailures(hook, 1);
  expect(await deliveries(hook, api)).toMatchObject([{ payload: { data: { reply: 'Theirs for now.' } } }]);

  await stack.api.delete(share);
  await retryNow(hook);
  expect(await settled(hook)).toHaveLength(1);
  const [withheld] = await deliveries(hook, api);
  expect(withheld).toMatchObject({ state: 'withheld', payload: null });
  expect((await resend(hook, withheld, api)).status).toBe(403);
  expect(await listed(hook)).toBeUndefined();
  expect((await resend(await add(), withheld)).status).toBe(404);

  await stack.api.call('DELETE /v1/members/{id}', { id: userId });
  expect(await stack.sql`select from webhooks where owner_id = ${userId}`).toHaveLength(0);
});

test.each(['by hand', 'by retention'])(
  "a session that is deleted %s leaves no text in any channel's rows",
  async (how) => {
    const [hook, id, kept] = [
      await add({ events: ['turn.ended'] }),
      await start(),
      await start(),
      await subscribedPhone(),
    ];
    await stack.sql`update sessions set used_at = null`;
    await runner.endTurn(kept, { outcome: 'interrupted' });
    await runner.endTurn(id, { error: { kind: 'other', text: 'telltale' } });
    await runner.happen(id, 'session.ended', { reason: 'stopped' });
    const holding = () => stack.sql`select channel from outbox where session_id = ${id} order by 1`;
    expect(await holding()).toEqual([{ channel: 'push' }, { channel: 'webhook' }]);
    await settled(hook);
    if (how === 'by hand') await stack.api.call('DELETE /v1/sessions/{id}', { id });
    else {
      await stack.sql`update sessions set ended_at = now() - interval '40 days' where id = ${id}`;
      await stack.api.call('PATCH /v1/org', { body: { retentionDays: 30 } });
      await expect.poll(async () => (await stack.api.get(`/v1/sessions/${id}`)).status).toBe(404);
    }
    expect([await holding(), await rowsOf(hook)]).toMatchObject([[], [{ session_id: kept }]]);
    expect(await columnsWith(stack.sql, 'telltale')).toEqual([]);
  },
);

test('what waits when its session is deleted is still told, with no text, to those who could see it then', async () => {
  const failing = { otherwise: [503, { 'retry-after': '3600' }] };
  const [own, sessionId, askId] = [await add(failing), await start(), randomUUID()];
  async function sharedAs(name, what) {
    const { api, userId } = await stack.addMember(name);
    const takeBack = () => stack.api.delete(`/v1/${what}/shares/${userId}`);
    await stack.api.put(`/v1/${what}/shares/${userId}`, { access: 'view' });
    onTestFinished(takeBack);
    return Object.assign(await add(failing, api), { takeBack });
  }
  const [bySession, byRepo, former] = [
    await sharedAs('by-session', `sessions/${sessionId}`),
    await sharedAs('by-repo', `repos/${repoId}`),
    await sharedAs('former', `sessions/${sessionId}`),
  ];
  runner.hasTurns = true;
  await stack.api.tool('start_work', { session: sessionId, objective: 'Tidy the attic' });
  await expect.poll(() => runner.sessions.get(sessionId).turnId).toBeDefined();
  const { turnId } = runner.sessions.get(sessionId);
  await runner.happen(sessionId, 'ask.raised', { id: askId, kind: 'permission', title: 'Run deploy', detail: {} });
  await runner.happen(sessionId, 'session.ended', { reason: 'stopped' });
  const tried = () => stack.sql`select from outbox where session_id = ${sessionId} and failures = 1`;
  await expect.poll(tried).toHaveLength(16);
  await former.takeBack();
  await stack.api.call('DELETE /v1/sessions/{id}', { id: sessionId });

  const gone = { sessionId, deleted: true };
  for (const hook of [own, bySession, byRepo]) {
    hook.otherwise = [204];
    await retryNow(hook);
    await settled(hook);
    expect(Object.fromEntries(hook.received.map(({ type, data }) => [type, data]))).toEqual({
      'ask.opened': { ...gone, askId, kind: 'permission' },
      'turn.ended': { ...gone, turnId, outcome: 'interrupted' },
      'run.ended': { ...gone, runId: expect.any(String), state: expect.stringMatching(/^(failed|stopped)$/) },
      'session.ended': { ...gone, reason: 'stopped' },
    });
  }
  expect(await rowsOf(former)).toEqual([]);
});

test('it stops with the token that set it up, and says why', async () => {
  async function withToken(options = {}) {
    const { id, token } = await stack.api.call('POST /v1/tokens', { body: { name: 'script', ...options } });
    return { id, api: new Api(stack.url, token) };
  }
  const [revoked, expired, reader] = [await withToken(), await withToken(), await withToken({ readOnly: true })];
  await expect(add({}, reader.api)).rejects.toThrow('read-only');
  const events = ['turn.ended'];
  const [made, repointed, unused] = [
    await add({ events }, revoked.api),
    await add({ events }),
    await add({ events: ['run.ended'] }, expired.api),
  ];
  await change(repointed, { url: repointed.url }, expired.api);
  await stack.api.call('DELETE /v1/tokens/{id}', { id: revoked.id });
  await stack.sql`update identity.api_tokens set expires_at = now() - interval '1 second' where id = ${expired.id}`;
  const id = await start();
  await runner.endTurn(id);
  expect([await settled(made), await settled(repointed)]).toEqual([[], []]);
  for (const hook of [made, repointed, unused])
    expect((await listed(hook)).stoppedBecause).toContain('revoked or has expired');

  await change(made, { active: true });
  await runner.endTurn(id);
  expect(await settled(made)).toHaveLength(1);
});

test('its secret and its path are in no table, log, list or export', async () => {
  const other = await stack.addMember('exporter', 'admin');
  const hook = await add({ answers: [[500]], name: ' Deploys ' });
  await stack.api.call('POST /v1/webhooks/{id}/test', { id: hook.id });
  await settled(hook);
  const shown = await change(hook, { events: ['run.ended'] });
  const exportOf = async ({ api }) => (await api.fetch('/v1/org/export')).text();
  const exported = await exportOf(stack);
  const records = (text) => text.split('\n').filter((line) => line.includes('"record":"webhook"'));
  expect(records(exported).map((line) => JSON.parse(line))).toMatchObject([
    { id: hook.id, name: 'Deploys', host: hook.host },
  ]);
  expect(records(await exportOf(other))).toEqual([]);
  const [{ sealed }] = await stack.sql`select sealed from webhooks`;
  const seen = JSON.stringify([shown, await listed(hook), await deliveries(hook), exported, stack.server.stdout]);
  for (const secret of [hook.secret.slice(6), hook.path]) expect(await columnsWith(stack.sql, secret)).toEqual([]);
  for (const secret of [hook.secret.slice(6), hook.path, sealed.slice(-20)]) expect(seen).not.toContain(secret);
  expect(records(exported)[0]).not.toContain('sealed');

  await stack.api.call('DELETE /v1/webhooks/{id}', { id: hook.id });
  expect(await stack.api.list('GET /v1/audit', { query: { targetId: hook.id } })).toMatchObject(
    ['deleted', 'changed', 'created'].map((what) => ({ action: `webhook.${what}`, detail: { host: hook.host } })),
  );
});

test('one that was sealed under another secret stops, and says so', async () => {
  const [hook, foreign] = [await add(), await add({}, (await stack.addOrg()).api)];
  await stack.sql`update webhooks set sealed = (select sealed from webhooks where id = ${foreign.id})`;
  await stack.api.call('POST /v1/webhooks/{id}/test', { id: hook.id });
  expect([await settled(hook), foreign.tries]).toEqual([[], []]);
  expect((await listed(hook)).stoppedBecause).toContain("The server's secret has changed");
  expect((await stack.api.patch(`/v1/webhooks/${hook.id}`, { active: true })).status).toBe(409);
});

test('input works as people type it, and what is wrong is refused with its cause', async () => {
  const hook = receiver.addEndpoint();
  const events = [' Run.Ended', 'turn.ended\r\n', 'run.ended'];
  const made = await stack.api.post('/v1/webhooks', { url: ` ${hook.url.replace('http', 'HTTP')}\n`, events });
  expect(made).toMatchObject({ status: 201, body: { events: ['turn.ended', 'run.ended'] } });
  await stack.api.call('POST /v1/webhooks/{id}/test', { id: Object.assign(hook, made.body).id });
  expect(await settled(hook)).toHaveLength(1);

  const { port } = new URL(receiver.origin);
  const notPublic = /is not a public address.*FARHAND_WEBHOOK_HOSTS/;
  for (const [body, cause] of [
    [{ events: ['turn.done'] }, /no event "turn.done". The events are turn.ended, ask.opened, run.ended/],
    [{ events: [] }, /Choose one at least/],
    [{ url: 'ftp://localhost/' }, /Give an address such as/],
    [{ url: ' ' }, /Give an address such as/],
    [{ url: hook.url.replace('http://', '') }, /is listed, so start the address with http:/],
    ...[`localhost:${port}/x`, `https://[::1]:${port}`, pushService.origin].map((url) => [{ url }, notPublic]),
  ]) {
    const asked = { url: hook.url, events, ...body };
    for (const answer of [
      await stack.api.post('/v1/webhooks', asked),
      await stack.api.patch(`/v1/webhooks/${hook.id}`, asked),
    ])
      expect(answer).toMatchObject({ status: 400, body: { error: { message: expect.stringMatching(cause) } } });
  }
  const more = await Promise.all(
    Array.from({ length: 12 }, () => stack.api.post('/v1/webhooks', { url: hook.url, events })),
  );
  expect(more.map(({ status }) => status).sort()).toEqual([...Array(9).fill(201), 409, 409, 409]);
});

test('a receiver that never answers holds up no other, however many events wait for it', async () => {
  const events = ['turn.ended'];
  const [dead, id] = [await add({ events, otherwise: 'hang' }), await start()];
  // More than the org's share of the slots for sending.
  await endTurns(id, 250);
  const live = await add({ events });
  await endTurns(id, 20);
  await expect.poll(() => live.received).toHaveLength(20);
  // Only a try that has run out of time makes way for the next.
  const rows = await rowsOf(dead);
  expect(dead.tries.length).toBeLessThanOrEqual(2 + rows.reduce((sum, { failures }) => sum + failures, 0));
  expect(rows.filter(({ failures }) => failures === 0).length).toBeGreaterThan(200);
});

test("a dead receiver's backlog is bounded, and its owner is told what was given up", async () => {
  const [hook, phone, id] = [await add({ events: ['turn.ended'] }), await subscribedPhone(), await start()];
  hook.otherwise = [503];
  await stack.sql`insert into outbox (org_id, channel, webhook_id, key, content, failures, due_at)
    select ${stack.org.orgId}, 'webhook', ${hook.id}, n::text, '{}', 1, now() + interval '1 hour' from generate_series(1, 999) n`;
  await endTurns(id, 3);
  const failed = (await rowsOf(hook)).filter(({ state }) => state === 'failed');
  const note = expect.stringContaining('1000 newer deliveries were waiting');
  expect(failed).toMatchObject(['1', '2'].map((key) => ({ key, note })));
  expect(await listed(hook)).toMatchObject({ failed: 2 });
  await expect.poll(() => phone.received.map(({ title }) => title)).toContain(`Webhook ${hook.host} is too far behind`);
});
