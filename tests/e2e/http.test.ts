import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { LINK_CLOSE } from '@farhand/protocol';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { Api } from '../support/api.ts';
import { startStack } from '../support/stack.ts';

let stack;
let api;
let nobody;
let session;

beforeAll(async () => {
  stack = await startStack();
  api = stack.api;
  nobody = new Api(stack.url);
  session = await api.startSession(stack.repo.id);
});
afterAll(() => stack?.close());

async function signIn() {
  const { code } = await api.call('POST /v1/sign-in-links');
  const [cookie] = (await nobody.post('/v1/sign-in', { code })).headers.getSetCookie();
  return { code, attributes: cookie, cookie: cookie.split(';')[0] };
}

function openSocket(headers) {
  const socket = new WebSocket(`${stack.url}/v1/sessions/${session.id}/terminal`, { headers });
  return once(socket, 'open').then(() => socket.terminate());
}

test('a sign-in link works once, and signing out ends its cookie', async () => {
  const { code, attributes, cookie } = await signIn();
  expect(attributes).toMatch(/HttpOnly.*SameSite=Lax/);
  expect((await nobody.post('/v1/sign-in', { code })).status).toBe(401);
  expect((await nobody.fetch('/v1/me', { headers: { cookie } })).status).toBe(200);
  await nobody.fetch('/v1/sign-out', { method: 'POST', headers: { cookie } });
  expect((await nobody.fetch('/v1/me', { headers: { cookie } })).status).toBe(401);
});

test('an expired link is refused', async () => {
  const { code } = await api.call('POST /v1/sign-in-links');
  await stack.sql`update identity.verifications set expires_at = now() - interval '1 second'`;
  expect((await nobody.post('/v1/sign-in', { code })).body.error.message).toContain('farhand link');
});

test('so is a link whose token was revoked', async () => {
  const { id, token } = await api.call('POST /v1/tokens', { body: { name: 'brief' } });
  const { code } = await new Api(stack.url, token).call('POST /v1/sign-in-links');
  await api.call('DELETE /v1/tokens/{id}', { id });
  expect((await nobody.post('/v1/sign-in', { code })).status).toBe(401);
});

test("better-auth's own routes are not served", async () => {
  const body = { email: 'new@example.com', password: 'long enough password', name: 'New' };
  expect((await nobody.post('/v1/auth/sign-up/email', body)).status).toBe(404);
});

test("a cookie is refused from another site's page, on sockets too", async () => {
  const { cookie } = await signIn();
  for (const origin of ['http://other.example', 'http://127.0.0.1:1', 'null']) {
    const response = await nobody.fetch('/v1/chats', { method: 'POST', headers: { cookie, origin } });
    expect((await response.json()).error.code).toBe('origin_not_allowed');
    await expect(openSocket({ cookie, origin })).rejects.toThrow('403');
  }
  const withJunkToken = { cookie, origin: 'http://other.example', authorization: 'Basic x' };
  expect((await nobody.fetch('/v1/me', { headers: withJunkToken })).status).toBe(401);
  await openSocket({ cookie, origin: stack.url });
});

test('an unlisted Host is refused, on sockets too', async () => {
  const headers = { host: 'other.example', authorization: `Bearer ${api.token}` };
  const [response] = await once(get(`${stack.url}/v1/me`, { headers }), 'response');
  expect(response.resume().statusCode).toBe(403);
  await expect(openSocket(headers)).rejects.toThrow('403');
});

test('bad input gets the one error shape, naming the cause', async () => {
  const messages = `/v1/sessions/${session.id}/messages`;
  const answers = [
    [await api.post(messages, { id: 'one', text: 'ls' }), 400, /^id: /],
    [await api.post(messages, { id: randomUUID(), text: ' ' }), 400, /empty/],
    [await api.post(messages, { id: randomUUID(), text: 'é'.repeat(131_073) }), 413, /256 KiB/],
    [await api.post('/v1/sessions', { repoId: stack.repo.id, conversationId: 'a;b' }), 400, /^conversationId: /],
    [await api.get(`/v1/sessions/${session.id}/events?limit=1001`), 400, /^limit: .*1000/],
    [await api.post('/v1/sessions', { repoId: stack.repo.id, worktree: 'a b' }), 400, /not a valid branch name/],
    [await api.get('/v1/sessions?after=yesterday'), 400, /^after/],
    [await api.get('/v1/sessions/latest'), 404, /UUID/],
    [await api.post('/v1/tools/make_tea'), 404, /openapi/],
    [await api.post(messages, { id: randomUUID(), text: 'x'.repeat(2 ** 20) }), 413, /1 MiB/],
  ];
  for (const [answer, status, cause] of answers) {
    expect(answer).toMatchObject({
      status,
      body: { error: { code: expect.any(String), message: expect.stringMatching(cause) } },
    });
  }
  expect((await (await api.fetch(messages, { method: 'POST', body: '{"id":' })).json()).error.message).toMatch(/JSON/);
});

test('text and dates that Postgres cannot hold are no failure of the server', async () => {
  const answers = [
    await api.post('/v1/device-logins/confirm', { userCode: 'AB\0CD' }),
    await api.post('/v1/notifications/unsubscribe', { endpoint: 'https://push.example/a\0b' }),
    await api.get('/v1/audit?since=99999'),
    await api.get(`/v1/sessions?after=0000-01-01T00:00:00Z_${session.id}`),
  ];
  expect(answers.map(({ status }) => status)).toEqual([404, 200, 400, 400]);
});

test('revoking a runner closes a link that has not greeted yet', async () => {
  const credential = await api.call('POST /v1/runners', { body: { name: 'slow' } });
  const { token } = (await nobody.post('/v1/link/token', credential)).body;
  const socket = new WebSocket(`${stack.url}/v1/link`, { headers: { authorization: `Bearer ${token}` } });
  await once(socket, 'open');
  const [[code]] = await Promise.all([once(socket, 'close'), api.delete(`/v1/runners/${credential.runnerId}`)]);
  expect(code).toBe(LINK_CLOSE.revoked);
});

test('sessions page newest first', async () => {
  const later = [await api.startSession(stack.repo.id), await api.startSession(stack.repo.id)];
  const listed = await api.list('GET /v1/sessions', { query: { limit: 1 } });
  expect(listed.map(({ id }) => id)).toEqual([later[1].id, later[0].id, session.id]);
});

test('a deep link opens the console, under a policy that allows no other origin', async () => {
  const page = await nobody.get(`/sessions/${session.id}`);
  expect(page.body).toContain('<base href="/">');
  expect(page.headers.get('content-security-policy')).toContain("default-src 'self'");
});

test("a paste too large for the link closes its own socket, and nobody else's", async () => {
  const [paster, other] = [await api.terminal(session.id), await api.terminal(session.id)];
  paster.socket.send(Buffer.alloc(4 * 2 ** 20));
  expect(await paster.closed).toBe(1009);
  other.type('echo $((6 * 7))\r');
  await expect.poll(other.screen).toContain('42');
  await other.close();
});

test('keys for a runner that has stopped reading wait at the viewer, and not in the server', async () => {
  const { socket, closed } = await api.terminal(session.id);
  stack.machine.runner.child.kill('SIGSTOP');
  onTestFinished(() => stack.killRunner().then(stack.startRunner));
  const isTaken = () =>
    Promise.race([
      new Promise((resolve) => socket.send(Buffer.alloc(2 ** 20), () => resolve(true))),
      sleep(1000, false),
    ]);
  let mebibytes = 0;
  while (mebibytes < 128 && (await isTaken())) mebibytes++;
  await stack.killRunner();
  expect(mebibytes).toBeLessThan(128);
  expect(await closed).toBe(4503);
});
