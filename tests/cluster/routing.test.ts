import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { MAX_FAILED_SIGN_INS_PER_MINUTE, SOCKET_CLOSE } from '@farhand/protocol';
import { Redis } from 'ioredis';
import { beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import { Api } from '../support/api.ts';
import { openChat } from '../support/chat.ts';
import { expectFailure, runCli } from '../support/cli.ts';
import { NO_ACCESS_RECHECK } from '../support/clock.ts';
import { howItEnds, signedInEnv, startForward } from '../support/forward.ts';
import { twoNodes } from './support/pair.ts';
import { describeWithRedis, startRedis } from './support/redis.ts';

describeWithRedis('two nodes, with the runner on the first', () => {
  const pair = twoNodes(() => ({ FARHAND_METRICS_TOKEN: 'for-the-scraper', ...NO_ACCESS_RECHECK }));
  let machine;
  let sessionId;
  beforeAll(async () => {
    machine = await pair.site.addMachine({ repos: [{ name: 'demo' }] });
  });
  beforeEach(async () => {
    ({ sessionId } = await pair.a.api.tool('read_terminal', { repo: 'demo' }));
  });
  const connectivity = async ({ api }) => (await api.list('GET /v1/runners'))[0].connectivity;

  it('migrated once, though they started together', async () => {
    const files = readdirSync('packages/db/migrations').filter((name) => name.endsWith('.sql'));
    expect(await pair.site.sql`select from drizzle.__drizzle_migrations`).toHaveLength(files.length);
  });

  it('start one process for opens that race on both', async () => {
    await pair.a.api.stopSessions();
    const launched = () => readdirSync(`${machine.home}/runner/sessions`);
    const before = launched();
    const reads = await Promise.all(
      [pair.a, pair.b, pair.a, pair.b, pair.b].map(({ api }) => api.tool('read_terminal', { repo: 'demo' })),
    );
    sessionId = reads[0].sessionId;
    expect(reads).toMatchObject(reads.map(() => ({ ok: true, live: true, sessionId })));
    expect(reads.flatMap(({ notices }) => notices)).toMatchObject([{ code: 'session_opened' }]);
    expect(launched().filter((id) => !before.includes(id))).toEqual([sessionId]);
  });

  it('serve the terminal and the chat from the second', async () => {
    const viewer = await pair.b.api.terminal(sessionId);
    viewer.type('seq 1 30000; echo typed-$((6 * 7))\r');
    await expect.poll(viewer.screen).toContain('29999\n30000\ntyped-42');
    await expect.poll(() => pair.a.api.list('GET /v1/sessions/{id}/watchers', { id: sessionId })).toHaveLength(1);

    const chat = await openChat(pair.b.api);
    expect(await chat.run('/send echo sent-$((7 * 7))')).toMatchObject({ ok: true, sessionId });
    await expect.poll(viewer.screen).toContain('sent-49');
    expect((await chat.run('/read')).text).toContain('sent-49');
    await viewer.close();
    await expect.poll(() => pair.a.api.list('GET /v1/sessions/{id}/watchers', { id: sessionId })).toEqual([]);
  });

  it("forward a listed port's Redis from the second, and reset its connections when the runner goes", async () => {
    const store = await startRedis();
    onTestFinished(store.close);
    const { path } = await machine.listedRepo('demo');
    machine.registerRepo({ name: 'demo', path, ports: String(store.proxy.port) });
    const env = signedInEnv(`${pair.site.dir}/desk`, pair.b.api);
    const forward = await startForward(env, sessionId, store.proxy.port);
    onTestFinished(() => forward.cli.stop());

    const client = new Redis({ port: forward.localPort, password: store.password });
    const value = randomBytes(5 * 2 ** 20);
    await client.set('key', value);
    expect((await client.getBuffer('key').finally(() => client.disconnect())).equals(value)).toBe(true);

    const socket = forward.dial();
    socket.write('PING\r\n');
    await once(socket, 'data');
    const ended = howItEnds(socket);
    await machine.killRunner();
    onTestFinished(() => machine.startRunner());
    expect(await ended).toBe('ECONNRESET');
  });

  it('answer a search from either, whichever takes the job of indexing', async () => {
    for (const [word, { api }] of Object.entries({ aardvark: pair.a, zebra: pair.b })) {
      await (await openChat(api)).run(`/send echo ${word}`);
      await expect.poll(() => api.list('GET /v1/search', { query: { q: word } })).toMatchObject([{ sessionId }]);
    }
  });

  it("each give their own metrics, to the operator's token alone", async () => {
    await (await pair.b.api.terminal(sessionId)).close();
    const scrape = (node, token) => new Api(node.api.url, token).get('/metrics');
    for (const token of [undefined, 'wrong', pair.a.api.token]) expect((await scrape(pair.a, token)).status).toBe(401);
    const [a, b] = await Promise.all(
      [pair.a, pair.b].map(async (node) => (await scrape(node, 'for-the-scraper')).body),
    );
    expect(a).toMatch(/^farhand_runners_connected 1$.*^farhand_events_reported_total [1-9]/ms);
    expect(b).toMatch(/^farhand_runners_connected 0$.*route="\/v1\/sessions\/:id\/terminal"/ms);
    expect(a + b).not.toContain(sessionId);
  });

  it("pass on a runner's own refusal", async () => {
    const [repo] = await pair.b.api.list('GET /v1/repos');
    const { body } = await pair.b.api.post('/v1/sessions', { repoId: repo.id, engine: 'shell', ticket: sessionId });
    expect(body.error.code).toBe('forbidden');
  });

  it('close a socket on one when its token is revoked on the other', async () => {
    const { id, token } = await pair.a.api.call('POST /v1/tokens', { body: { name: 'spare' } });
    const viewer = await new Api(pair.b.api.url, token).terminal(sessionId);
    let code;
    viewer.closed.then((closed) => (code = closed));
    await pair.a.api.call('DELETE /v1/tokens/{id}', { id });
    await expect.poll(() => code).toBe(SOCKET_CLOSE.denied);
  });

  it('count failed sign-ins together', async () => {
    const statuses = [];
    for (let tries = 0; tries <= MAX_FAILED_SIGN_INS_PER_MINUTE; tries++) {
      const api = new Api([pair.a, pair.b][tries % 2].api.url);
      statuses.push((await api.post('/v1/sign-in', { email: 'owner@org1.example', password: 'wrong' })).status);
    }
    expect(statuses.slice(-2)).toEqual([401, 429]);
  });

  it('tell a node that starts later who is online before it answers', async () => {
    await pair.b.process.stop();
    await pair.b.start();
    expect(await connectivity(pair.b)).toBe('online');
  });

  it.concurrent.each([
    [{ FARHAND_SECRET: 'some other long secret' }, /different secret.*FARHAND_SECRET/],
    [{ REDIS_URL: '' }, /Another Farhand server.*REDIS_URL/],
    [{ REDIS_URL: 'localhost:6379' }, /REDIS_URL is not a Redis URL/],
  ])('refuse a third with %o', async (change, line) => {
    expectFailure(await runCli(['server'], { env: { ...pair.a.env, ...change } }), line);
  });

  it('refuse a third with the wrong Redis password, and do not print it', async () => {
    const REDIS_URL = pair.redis.url.replace(pair.redis.password, 'mistyped');
    const result = await runCli(['server'], { env: { ...pair.a.env, REDIS_URL } });
    expectFailure(result, /Cannot use the Redis at 127.0.0.1.*WRONGPASS/);
    expect(result.stdout + result.stderr).not.toContain('mistyped');
  });

  it('both say that a runner is offline once it stops, and close its viewers', async () => {
    const viewer = await pair.b.api.terminal(sessionId);
    await machine.killRunner();
    onTestFinished(() => machine.startRunner());
    expect([SOCKET_CLOSE.runnerOffline, SOCKET_CLOSE.detached]).toContain(await viewer.closed);
    await expect.poll(() => connectivity(pair.b)).toBe('offline');
    expect(await pair.b.api.tool('read_terminal', { repo: 'demo' })).toMatchObject({ code: 'runner_offline' });
  });

  it('stop a runner that is revoked on the node that does not hold it', async () => {
    const org = await pair.site.addOrg();
    const revoked = await pair.site.addMachine({ org });
    await new Api(pair.b.api.url, org.token).call('DELETE /v1/runners/{id}', { id: revoked.runnerId });
    expect((await revoked.runner.exited).stderr).toContain('revoked');
  });
});
