import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { MAX_MACHINE_STREAMS } from '@farhand/protocol';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { Site } from '../faults/support/site.ts';
import { Api } from '../support/api.ts';
import { NO_ACCESS_RECHECK } from '../support/clock.ts';
import { signedInBy } from '../support/cookie-client.ts';
import { PreviewClient } from '../support/preview.ts';

let site;
let laptop;
let id;
/** The dev server, which the repo lists. A test sets how it answers. */
const dev = { server: createServer((request, response) => dev.answer(request, response)) };
/** The same for a program that writes its own bytes. */
const raw = {
  server: createTcpServer((socket) => socket.on('error', () => {}).once('data', () => raw.answer(socket))),
};
const sockets = new WebSocketServer({ server: dev.server });

async function listen(server, port = 0) {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return server.address().port;
}

const echo = async (request, response) =>
  response.end(JSON.stringify({ url: request.url, headers: request.headers, body: await text(request) }));
const open = (api = site.api, port = dev.port) => PreviewClient.open(api, id, port);
const seen = async (client, path, ask) => JSON.parse((await client.get(path, ask)).body);

async function reconnect() {
  laptop.proxy.mode = 'open';
  await laptop.waitUntil('online');
}

beforeAll(async () => {
  [dev.port, raw.port] = await Promise.all([listen(dev.server), listen(raw.server)]);
  site = await Site.start(undefined, NO_ACCESS_RECHECK);
  laptop = await site.addLaptop({ repo: { ports: `${dev.port},${raw.port}` } });
  ({ id } = await site.api.startSession(laptop.repo.id));
});
beforeEach(() => {
  dev.answer = echo;
});
afterAll(async () => {
  await site?.close();
  dev.server.close().closeAllConnections();
  raw.server.close();
});

test('a ticket works once, on its own origin, and becomes a cookie for that preview alone', async () => {
  const client = await PreviewClient.ticketed(site.api, id, dev.port, '//elsewhere.example/a b?q=1#top');
  expect(client.url.host).toMatch(new RegExp(`^[a-z\\d-]+\\.localhost:${client.port}$`));
  expect(await client.get('/')).toMatchObject({ status: 401, body: expect.stringContaining('from its session') });

  const tries = await Promise.all(Array.from({ length: 5 }, () => client.redeem()));
  expect(tries.map(({ status }) => status).sort()).toEqual([303, 401, 401, 401, 401]);
  const { headers } = tries.find(({ status }) => status === 303);
  expect(headers.location).toBe(`${client.url.origin}//elsewhere.example/a%20b?q=1#top`);
  expect(headers['set-cookie'][0]).toMatch(/HttpOnly; SameSite=Lax/);
  expect(headers['set-cookie'][0]).not.toMatch(/domain/i);
  expect((await seen(client, '/v1/me')).url).toBe('/v1/me');

  const other = await PreviewClient.ticketed(site.api, id, raw.port);
  other.cookie = client.cookie;
  expect((await other.get('/')).status).toBe(401);
  expect((await client.get(other.url.pathname + other.url.search)).status).toBe(401);
  expect((await new Api(site.url).fetch('/v1/me', { headers: { cookie: client.cookie } })).status).toBe(401);
  expect(site.server.stdout + site.server.stderr).not.toContain(client.url.searchParams.get('ticket'));
});

test('a ticket is no sign-in code, and is dead after a minute', async () => {
  const client = await PreviewClient.ticketed(site.api, id, dev.port);
  expect((await new Api(site.url).post('/v1/sign-in', { code: client.url.searchParams.get('ticket') })).status).toBe(
    401,
  );
  await site.sql`update identity.verifications set expires_at = expires_at - interval '61 seconds'`;
  expect((await client.redeem()).status).toBe(401);
});

test("the dev server sees a browser on its own machine, and none of Farhand's cookies", async () => {
  const [client, browser] = [await open(), await signedInBy(site.api)];
  const { origin } = client.url;
  const sent = {
    origin,
    referer: `${origin}/form?a=1`,
    cookie: `${browser.cookie}; app=1; ${client.cookie}; __Secure-farhand-abc.session_token=x`,
    'x-forwarded-host': 'laptop.tailnet.ts.net',
  };
  const { url, headers, body } = await seen(client, '/save//it?x=%2F', { method: 'POST', headers: sent, body: 'é' });
  const local = `http://localhost:${dev.port}`;
  expect([url, body]).toEqual(['/save//it?x=%2F', 'é']);
  expect(headers).toMatchObject({ host: local.slice(7), origin: local, referer: `${local}/form?a=1`, cookie: 'app=1' });
  expect(headers).not.toHaveProperty('x-forwarded-host');
});

test("its answer leads back to the preview, and cannot touch Farhand's cookies or the rest of the site", async () => {
  const client = await open();
  dev.answer = (request, response) =>
    response
      .writeHead(302, {
        location: decodeURIComponent(request.url.slice(1)),
        'set-cookie': ['app=1; Domain=localhost; Path=/', `${client.cookie}x`, '=farhand-abc.session_token=planted'],
        'clear-site-data': '"cookies"',
        'cache-control': 'public, max-age=60',
      })
      .end();
  const answerTo = async (location) => (await client.get(`/${encodeURIComponent(location)}`)).headers;
  const headers = await answerTo(`http://127.0.0.1:${dev.port}/next?a=1`);
  expect(headers).toMatchObject({
    location: `${client.url.origin}/next?a=1`,
    'set-cookie': ['app=1; Path=/'],
    'cache-control': 'private, max-age=60',
  });
  expect(headers).not.toHaveProperty('clear-site-data');
  for (const kept of ['/login', 'https://id.example/start', 'http://localhost:1/'])
    expect((await answerTo(kept)).location).toBe(kept);
});

test('another page may link to a preview, and cannot post to it, read it or open its socket', async () => {
  const client = await open();
  const from = (dest, method) => ({ method, headers: { 'sec-fetch-site': 'same-site', 'sec-fetch-dest': dest } });
  const asks = [from('document', 'GET'), from('document', 'POST'), from('script', 'GET'), from('iframe', 'GET')];
  expect(await Promise.all(asks.map(async (ask) => (await client.get('/', ask)).status))).toEqual([200, 403, 403, 403]);
  await expect(client.socket('/', [], 'http://other.localhost')).rejects.toThrow('403');
});

test('a socket keeps its query and its subprotocol, and closes at both ends', async () => {
  const client = await open();
  const [socket, [far, request]] = await Promise.all([
    client.socket('/?token=t', ['vite-hmr']),
    once(sockets, 'connection'),
  ]);
  expect([socket.protocol, request.url, request.headers.cookie]).toEqual(['vite-hmr', '/?token=t', undefined]);
  socket.send('hello');
  expect(String((await once(far, 'message'))[0])).toBe('hello');
  socket.terminate();
  await once(far, 'close');
});

test('more requests at once than a machine has streams are all answered', async () => {
  const client = await open();
  const paths = Array.from({ length: 2 * MAX_MACHINE_STREAMS.runner }, (_, n) => `/${n}.js`);
  expect(await Promise.all(paths.map(async (path) => (await seen(client, path)).url))).toEqual(paths);
});

test('a connection that is used again and again gathers nothing', async () => {
  const client = await open();
  for (let n = 0; n < 30; n++) expect((await client.get('/')).status).toBe(200);
  expect(site.server.stderr).not.toContain('MaxListeners');
});

test('a preview closes when its share is taken back, with all that it had open', async () => {
  const mate = await site.addMember('mate');
  const share = (access) => site.api.put(`/v1/sessions/${id}/shares/${mate.userId}`, { access });
  await share('drive');
  const [theirs, ours, unused] = [
    await open(mate.api),
    await open(),
    await PreviewClient.ticketed(mate.api, id, dev.port),
  ];
  const [socket, ourSocket] = [await theirs.socket('/'), await ours.socket('/')];
  dev.answer = (_, response) => response.flushHeaders();
  const ends = [once(socket, 'close'), expect(buffer(await theirs.begin('/events'))).rejects.toThrow()];
  dev.answer = echo;

  await share('view');
  expect(await theirs.get('/')).toMatchObject({ status: 403, body: expect.stringContaining('no longer drive') });
  await Promise.all(ends);
  await unused.redeem();
  expect((await unused.get('/')).status).toBe(403);
  expect((await ours.get('/')).status).toBe(200);
  await new Promise((resolve) => ourSocket.once('pong', resolve).ping());
  ourSocket.close();
});

test('it also closes with the sign-in or the token that opened it', async () => {
  const browser = await signedInBy(site.api);
  const made = await site.api.call('POST /v1/tokens', { body: { name: 'script' } });
  const [ofBrowser, ofToken] = [await open(browser), await open(new Api(site.url, made.token))];
  const closed = [once(await ofBrowser.socket('/'), 'close'), once(await ofToken.socket('/'), 'close')];
  await Promise.all([browser.post('/v1/sign-out'), site.api.delete(`/v1/tokens/${made.id}`)]);
  await Promise.all(closed);
  expect([(await ofBrowser.get('/')).status, (await ofToken.get('/')).status]).toEqual([401, 401]);
});

test("a port that is not the workspace's gets no ticket, and a phone with no address is told what to set", async () => {
  const stranger = createServer();
  onTestFinished(() => stranger.close());
  const refused = await site.api.post(`/v1/sessions/${id}/previews`, { port: await listen(stranger) });
  expect(refused.body.error.code).toBe('forbidden');

  const headers = { origin: 'https://laptop.tailnet.ts.net' };
  const body = JSON.stringify({ port: dev.port });
  const phone = await site.api.fetch(`/v1/sessions/${id}/previews`, { method: 'POST', headers, body });
  expect([phone.status, await phone.text()]).toEqual([409, expect.stringContaining('FARHAND_PREVIEW_URL')]);
});

test('a dev server that is down, hangs up or speaks no HTTP gives a page that says so, until it is back', async () => {
  const client = await open(site.api, raw.port);
  const page = (words) => ({ status: 503, headers: { refresh: '3' }, body: expect.stringContaining(words) });
  raw.answer = (socket) => socket.end();
  expect(await client.get('/')).toMatchObject(page('hung up'));
  raw.answer = (socket) => socket.end('-ERR unknown command\r\n');
  expect(await client.get('/')).toMatchObject(page('not HTTP'));

  await once(raw.server.close(), 'close');
  expect(await client.get('/')).toMatchObject(page(`${raw.port}`));
  await expect(client.socket('/')).rejects.toThrow('503');
  await listen(raw.server, raw.port);
  raw.answer = (socket) => socket.end('HTTP/1.0 200 OK\r\n\r\nback');
  expect(await client.get('/')).toMatchObject({ status: 200, body: 'back' });
});

test.each([
  ['of a stated length', 'HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nhalf'],
  ['in chunks', 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n'],
  ['that ends with its connection', 'HTTP/1.0 200 OK\r\n\r\nhalf'],
])('an answer %s does not pass for whole when the dev server breaks off', async (_, bytes) => {
  let far;
  raw.answer = (socket) => {
    far = socket;
    socket.write(bytes);
  };
  const answer = await (await open(site.api, raw.port)).begin('/');
  far.resetAndDestroy();
  await expect(buffer(answer)).rejects.toThrow();
});

test('a cut link breaks what was open, gives a page that says so, and the same cookie works once it is back', async () => {
  const [client, ofRaw] = [await open(), await open(site.api, raw.port)];
  raw.answer = (socket) => socket.write('HTTP/1.0 200 OK\r\n\r\nhalf');
  const ends = [once(await client.socket('/'), 'close'), expect(buffer(await ofRaw.begin('/'))).rejects.toThrow()];
  onTestFinished(reconnect);
  laptop.proxy.mode = 'refusing';
  laptop.proxy.cut();
  await Promise.all(ends);
  expect(await client.get('/')).toMatchObject({ status: 503, body: expect.stringContaining('machine is offline') });
  await reconnect();
  expect((await client.get('/')).status).toBe(200);
});

test('a reader that stalls holds the dev server back, delays nobody else, and frees it by leaving', async () => {
  const client = await open();
  const piece = Buffer.alloc(2 ** 20);
  let [written, closed] = [0];
  dev.answer = (_, response) => {
    closed = once(response, 'close');
    const write = () => ++written < 500 && response.write(piece);
    response.on('drain', write);
    write();
  };
  const stalled = await client.begin('/big');
  // As much again goes by on another connection, so the stalled one has had every chance to run ahead.
  dev.answer = (_, response) => response.end(Buffer.alloc(64 * 2 ** 20));
  expect((await buffer(await client.begin('/other'))).length).toBe(64 * 2 ** 20);
  expect(written).toBeLessThan(40);
  stalled.destroy();
  await closed;
});

test("a server that outlives its session is still the workspace's", async () => {
  const machine = await site.addMachine({ repos: [{ name: 'app' }] });
  onTestFinished(() => machine.close());
  const repo = await machine.listedRepo('app');
  const shell = await site.api.startSession(repo.id);
  const script = `require('http').createServer((_, r) => r.end('' + process.pid)).listen(0, '127.0.0.1', () => {
    require('fs').writeFileSync('up', ''); setTimeout(process.exit, 60_000) })`;
  writeFileSync(join(repo.path, 'left.cjs'), script);
  const text = `nohup ${process.execPath} left.cjs >/dev/null 2>&1 & until [ -e up ]; do sleep .1; done; exit`;
  await site.api.tool('send_to_cli', { session: shell.id, text });
  await expect.poll(async () => (await site.api.call('GET /v1/sessions/{id}', shell)).state).toBe('ended');
  const [left] = await site.api.list('GET /v1/sessions/{id}/ports', shell);
  const { status, body } = await (await PreviewClient.open(site.api, shell.id, left.port)).get('/');
  expect(status).toBe(200);
  process.kill(Number(body));
});
