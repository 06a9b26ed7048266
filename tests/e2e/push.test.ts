import { createPublicKey, randomUUID, verify } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { readPairing } from '../../apps/runner/src/state/pairing.ts';
import { Api } from '../support/api.ts';
import { NO_SWEEP, QUICK_SWEEP } from '../support/cli.ts';
import { startPushServer } from '../support/push-server.ts';
import { ScriptedRunner } from '../support/scripted-runner.ts';
import { type Stack, startStack } from '../support/stack.ts';

let stack: Stack;
let runner: ScriptedRunner;
let service;
let phone;
let repoId: string;

beforeAll(async () => {
  service = await startPushServer();
  stack = await startStack({ repos: [], serverEnv: { FARHAND_PUSH_HOSTS: service.origin } });
  await stack.stopRunner();
  runner = new ScriptedRunner(readPairing(stack.machine.home));
  await runner.connect();
  repoId = (await stack.machine.listedRepo('scripted')).id;
});
beforeEach(async () => {
  for (const id of [...runner.sessions.keys()]) await runner.happen(id, 'session.ended', { reason: 'stopped' });
  await stack.sql`delete from push_subscriptions`;
  runner.hasTurns = false;
  phone = await subscribed();
});
afterAll(async () => {
  runner?.cut();
  await stack?.close();
  service.close();
});

const subscribe = (subscription) => stack.api.post('/v1/notifications/subscribe', subscription);
const settings = () => stack.api.call('GET /v1/notifications');
const usedAgo = (id, seconds) =>
  stack.sql`update sessions set used_at = ${new Date(Date.now() - seconds * 1000)} where id = ${id}`;
const fail = (id, text = 'API Error: 529') => runner.endTurn(id, { error: { kind: 'other', text } });

async function subscribed(...answers) {
  const browser = service.addBrowser(...answers);
  expect((await subscribe(browser.subscription)).status).toBe(200);
  return browser;
}
/** A session that its owner has left alone. */
async function start() {
  const { id } = await stack.api.startSession(repoId);
  await usedAgo(id, 121);
  return id;
}
async function raise(sessionId, title) {
  const id = randomUUID();
  await runner.happen(sessionId, 'ask.raised', { id, kind: 'permission', title, detail: {} });
  return id;
}
/** All that the phone gets, once nothing more is on its way. */
async function settled() {
  await expect.poll(() => stack.sql`select from outbox where state = 'pending'`).toHaveLength(0);
  return phone.received.toSorted((one, other) => one.kind.localeCompare(other.kind));
}
/** Every queued job is lost with the server. */
async function restart(env = {}) {
  await stack.killServer();
  runner.cut();
  await stack.sql`drop schema bullmq cascade`;
  Object.assign(stack.serverEnv, env);
  await stack.startServer();
}

test('each occasion is pushed once, signed, with its secrets masked and the place to open', async () => {
  const [id, failed, reaped, lost] = [await start(), await start(), await start(), await start()];
  const askId = await raise(id, `Run deploy ghp_${'a'.repeat(36)}`);
  await runner.endTurn(id, { reply: `All\ngreen. ${'🙂'.repeat(5000)}` });
  await fail(failed);
  await runner.happen(reaped, 'session.ended', { reason: 'idle', idleSeconds: 21_600 });
  await runner.happen(lost, 'session.ended', { reason: 'lost', midTurn: true });
  expect(await settled()).toMatchObject([
    { kind: 'ask', title: 'scripted: approval needed', body: 'Run deploy [masked]', path: `inbox?ask=${askId}` },
    { kind: 'error', body: 'API Error: 529', path: expect.stringMatching(/^inbox\?ask=/) },
    { kind: 'lost', title: 'scripted: session lost mid-turn' },
    { kind: 'reap', body: expect.stringContaining('6 hours') },
    { kind: 'turn', body: expect.stringMatching(/^All green\. 🙂.{1,200}…$/u), path: `sessions/${id}` },
  ]);

  const [, signed, signature, publicKey] = phone.tries[0].headers.authorization.match(/^vapid t=(.+)\.(.+), k=(.+)$/);
  expect(publicKey).toBe((await settings()).publicKey);
  const point = Buffer.from(publicKey, 'base64url');
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString('base64url'));
  const key = createPublicKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', x, y } });
  const proof = Buffer.from(signature, 'base64url');
  expect(verify('sha256', Buffer.from(signed), { key, dsaEncoding: 'ieee-p1363' }, proof)).toBe(true);
});

test.each(['exited', 'lost'])(
  'an agent that has %s just after its prompt is told once, after the quiet',
  async (reason) => {
    const id = await start();
    await usedAgo(id, 5);
    runner.beginTurn(id, 'Fix it');
    await runner.happen(id, 'session.ended', { reason });
    const waiting = () =>
      stack.sql`select content from outbox where session_id = ${id} and due_at > now() + '1 minute'`;
    await expect.poll(waiting).toMatchObject([{ content: { kind: reason === 'lost' ? 'lost' : 'error' } }]);
    await stack.sql`delete from outbox where session_id = ${id}`;
  },
);

test('a browser is told nothing once its token is revoked', async () => {
  const { id, token } = await stack.api.call('POST /v1/tokens', { body: { name: 'lost' } });
  const lost = service.addBrowser();
  expect((await new Api(stack.url, token).post('/v1/notifications/subscribe', lost.subscription)).status).toBe(200);
  await stack.api.call('DELETE /v1/tokens/{id}', { id });
  await fail(await start());
  expect([(await settled()).length, lost.received]).toEqual([1, []]);
});

test("a run's end is pushed, and not its turns", async () => {
  const id = await start();
  runner.hasTurns = true;
  await stack.api.tool('start_work', { session: id, objective: 'Fix the build' });
  await expect.poll(() => runner.heard.join()).toContain('Fix the build');
  await runner.endTurn(id, { reply: 'Fixed.' });
  await expect.poll(() => phone.received).toHaveLength(1);
  expect(await settled()).toMatchObject([{ title: 'scripted: run done', body: expect.stringContaining('Fix the') }]);
});

test('an answer that a hook blocks is pushed as held', async () => {
  const [sessionId, id] = [await start(), randomUUID()];
  await stack.sql`insert into asks (id, org_id, session_id, kind, title, detail, number)
    values (${id}, ${stack.org.orgId}, ${sessionId}, 'do', 'Plug it in', '{}', 1)`;
  runner.fates.push('blocked');
  await stack.api.call('POST /v1/asks/{id}/answer', { id, body: { done: true } });
  await expect.poll(() => phone.received).toMatchObject([{ title: 'scripted: your answer to task #1 is held' }]);
});

test('nothing is pushed of an error that the agent got past, a watch, an interrupt, a kind turned off, or an ask already answered', async () => {
  onTestFinished(() => stack.api.call('PATCH /v1/notifications', { body: { kinds: { lost: true, reap: true } } }));
  const [id, watched] = [await start(), await start()];
  await runner.happen(id, 'agent.error', { text: 'Retrying' });
  await stack.sql`update sessions set watching = true where id = ${watched}`;
  await fail(watched);
  await runner.endTurn(id, { outcome: 'interrupted' });
  const answered = { id: randomUUID(), state: 'answered', answer: null, answeredBy: null, note: null };
  runner.record(id, 'ask.raised', { id: answered.id, kind: 'permission', title: 'Run ls', detail: {} });
  await runner.happen(id, 'ask.settled', answered);
  await stack.api.call('PATCH /v1/notifications', { body: { kinds: { lost: false } } });
  await stack.api.call('PATCH /v1/notifications', { body: { kinds: { reap: false } } });
  await runner.happen(id, 'session.ended', { reason: 'lost' });
  expect(await settled()).toEqual([]);
  expect((await settings()).kinds).toMatchObject({ lost: false, reap: false, ask: true });
});

test('a session in use is quiet, and an ask that outlasts the quiet is pushed, across a crash', async () => {
  const [seen, messaged, id] = [await start(), await start(), await start()];
  await stack.api.call('POST /v1/sessions/{id}/seen', { id: seen });
  await stack.api.call('POST /v1/sessions/{id}/messages', { id: messaged, body: { id: randomUUID(), text: 'Go on' } });
  await runner.link.peer.request('session.status', { sessionId: id, activity: 'idle', hold: null, keyAt: 1 });
  for (const used of [seen, messaged, id]) await runner.endTurn(used, { reply: 'Done.' });
  await raise(id, 'Run ls');
  const dueInSeconds = async () =>
    (await stack.sql`select due_at from outbox`).map((row) => (row.due_at - Date.now()) / 1000);
  await expect.poll(async () => (await dueInSeconds())[0]).toBeGreaterThan(60);
  expect(phone.received).toEqual([]);

  const { publicKey } = await settings();
  await usedAgo(id, 121);
  await stack.sql`update outbox set due_at = now()`;
  await restart();
  await runner.connect();
  expect(await settled()).toMatchObject([{ kind: 'ask' }]);
  expect((await settings()).publicKey).toBe(publicKey);
});

test('a busy service is tried again, a gone browser is dropped, and a redirect is not followed', async () => {
  const elsewhere = service.addBrowser();
  const busy = await subscribed([503]);
  const moved = await subscribed([307, { location: elsewhere.subscription.endpoint }]);
  await subscribed([404]);
  await subscribed([410]);
  const left = await subscribed();
  await stack.api.call('POST /v1/notifications/unsubscribe', { body: left.subscription });
  const id = await start();
  await fail(id);
  await settled();
  expect([phone, busy, moved, elsewhere, left].map(({ tries }) => tries.length)).toEqual([1, 2, 1, 0, 0]);
  expect(await stack.sql`select failures from outbox where state = 'failed'`).toEqual([{ failures: 0 }]);
  const kept = await stack.sql`select endpoint from push_subscriptions order by renewed_at`;
  expect(kept).toEqual([phone, busy, moved].map(({ subscription: { endpoint } }) => ({ endpoint })));
  expect(stack.server.stdout).not.toContain(moved.subscription.endpoint);
});

test('subscribing refuses an unlisted host, and keys that are no keys', async () => {
  const unlisted = await subscribe({ ...phone.subscription, endpoint: 'https://push.invalid/a' });
  expect(unlisted).toMatchObject({
    status: 400,
    body: { error: { message: expect.stringContaining('FARHAND_PUSH_HOSTS') } },
  });
  expect((await subscribe({ ...phone.subscription, keys: { p256dh: 'a', auth: 'b' } })).status).toBe(400);
  expect(await stack.sql`select from push_subscriptions`).toHaveLength(1);
});

test('a machine gone mid-turn is pushed once, but not after a restart of the server or a short absence', async () => {
  const [one, other] = [await start(), await start()];
  await fail(one);
  for (const id of [one, other]) await runner.report(id, { busy: true });
  await settled();
  const heardAgo = (seconds) => stack.sql`update runners set last_seen_at = ${new Date(Date.now() - seconds * 1000)}`;
  /** A sweep ends by forgetting old notifications, so the second to do so ran whole. */
  async function swept() {
    for (const key of ['first', 'second']) {
      await stack.sql`insert into outbox (org_id, channel, subscription_id, key, content, state, due_at)
        select org_id, 'push', id, ${key}, '{}', 'sent', now() - interval '30 days' from push_subscriptions`;
      await expect.poll(() => stack.sql`select from outbox where key = ${key}`).toHaveLength(0);
    }
    return (await settled()).filter(({ kind }) => kind === 'offline');
  }

  onTestFinished(async () => {
    await restart({ ...NO_SWEEP, FARHAND_OFFLINE_SECONDS: undefined });
    await runner.connect();
  });
  await restart({ ...QUICK_SWEEP, FARHAND_OFFLINE_SECONDS: '600' });
  await heardAgo(1200);
  expect(await swept()).toEqual([]);

  // Stands for a moment ago, however slow the test.
  await heardAgo(-600);
  await restart({ FARHAND_OFFLINE_SECONDS: '0.1' });
  expect(await swept()).toEqual([]);
  await heardAgo(5);
  expect(await swept()).toMatchObject([{ title: 'scripted: machine1 went offline mid-turn' }]);
  expect(await swept()).toHaveLength(1);
});
