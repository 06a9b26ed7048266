import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { encodeFrame, MAX_REQUESTS_PER_SECOND } from '@farhand/protocol';
import { noticeResets } from '@farhand/protocol/streams';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { Site } from '../faults/support/site.ts';
import { cliJson, expectFailure, runCli } from '../support/cli.ts';
import { NO_ACCESS_RECHECK } from '../support/clock.ts';
import { howItEnds, signedInEnv, startForward } from '../support/forward.ts';
import { until } from '../support/wait.ts';

const MIB = 2 ** 20;
let site;
let laptop;
let id;
/** The variables of another machine of the owner's, and a forward that runs there. */
let desk;
let forward;
/** A program on a port that the repo lists. A test sets how it answers. */
const dev = {
  server: createServer({ allowHalfOpen: true }, (socket) => dev.answer(noticeResets(socket).on('error', () => {}))),
};

const listen = async (server, port = 0, host = '127.0.0.1') =>
  once(server.listen(port, host), 'listening').then(() => server.address().port);
const digest = (bytes) => createHash('sha256').update(bytes).digest('hex');
const echoed = ({ dial }, host) => text(dial(host).end('hi')).catch(({ code }) => code);
const works = (through = forward) => until('the forward', async () => (await echoed(through)) === 'hi');

const signedIn = (name, token) => signedInEnv(join(site.dir, name), { url: site.url, token });

async function ownForward(env = desk) {
  const own = await startForward(env, id.slice(0, 8), dev.port);
  onTestFinished(() => own.cli.stop('SIGKILL'));
  return own;
}

/** Both ends of one connection that has carried a byte. */
async function connection(through = forward) {
  const accepted = once(dev.server, 'connection');
  dev.answer = (socket) => socket.write('!');
  const near = through.dial();
  onTestFinished(() => near.destroy());
  await once(near, 'readable');
  near.read();
  dev.answer = (socket) => socket.pipe(socket);
  return { near, far: (await accepted)[0] };
}

/** Writes until the socket takes no more for a while, or has taken `most`. */
async function fill(socket, most) {
  const piece = Buffer.alloc(MIB / 4);
  let written = 0;
  const write = () => new Promise((resolve) => socket.write(piece, () => resolve(true)));
  while (written < most && (await Promise.race([write(), sleep(700)]))) written += piece.length;
  return written + piece.length;
}

beforeAll(async () => {
  dev.port = await listen(dev.server);
  site = await Site.start(undefined, { ...NO_ACCESS_RECHECK, FARHAND_IDLE_SECONDS: '4' });
  laptop = await site.addLaptop({ repo: { ports: String(dev.port) } });
  ({ id } = await site.api.startSession(laptop.repo.id));
  desk = signedIn('desk', site.api.token);
  forward = await startForward(desk, 'demo', dev.port);
});
beforeEach(() => {
  dev.answer = (socket) => socket.pipe(socket);
});
afterAll(async () => {
  await forward?.cli.stop('SIGKILL');
  await site?.close();
  dev.server.close();
});

test('it listens on loopback, under both of its addresses, and on no other', async () => {
  expect([await echoed(forward, '127.0.0.1'), await echoed(forward, 'localhost')]).toEqual(['hi', 'hi']);
  const probe = createServer();
  const hasIpv6 = await listen(probe, 0, '::1').then(Boolean, () => false);
  probe.close();
  if (hasIpv6) expect(await echoed(forward, '::1')).toBe('hi');
  // A wildcard would answer here too.
  if (process.platform === 'linux') expect(await echoed(forward, '127.0.0.2')).toBe('ECONNREFUSED');
});

test('every byte arrives each way, and either end may finish first', async () => {
  const [up, down] = [randomBytes(12 * MIB), randomBytes(12 * MIB)];
  const readAll = async (socket) => digest(await buffer(socket.iterator({ destroyOnReturn: false })));
  const first = await connection();
  first.near.end(up);
  expect(await readAll(first.far)).toBe(digest(up));
  first.far.end(down);
  expect(await readAll(first.near)).toBe(digest(down));

  const second = await connection();
  second.far.end(down);
  expect(await readAll(second.near)).toBe(digest(down));
  second.near.end(up);
  expect(await readAll(second.far)).toBe(digest(up));
});

test('a reader that stalls holds up its own writer, in either direction, and no other connection', async () => {
  const { near, far } = await connection();
  const written = await Promise.all([fill(far, 100 * MIB), fill(near, 100 * MIB)]);
  expect(Math.max(...written)).toBeLessThan(64 * MIB);
  expect(await echoed(forward)).toBe('hi');
  const read = await Promise.all([near.end(), far.end()].map(async (socket) => (await buffer(socket)).length));
  expect(read).toEqual(written);
});

test('a reset at either end is a reset at the other, also after a half-close and straight after some bytes', async () => {
  for (const [from, to] of [
    ['far', 'near'],
    ['near', 'far'],
  ]) {
    const ends = await connection();
    ends[to].end();
    await howItEnds(ends[from]);
    // Whichever process reads it then finds the bytes and the reset at once.
    const reader = from === 'far' ? laptop.runner : forward.cli;
    reader.child.kill('SIGSTOP');
    ends[from].write('half of it', () => ends[from].resetAndDestroy());
    await once(ends[from], 'close');
    reader.child.kill('SIGCONT');
    expect(await howItEnds(ends[to])).toBe('ECONNRESET');
  }
});

test('more connections at once than any limit allows all get through, with one entry in the audit log', async () => {
  const entries = async () =>
    (await site.api.list('GET /v1/audit')).filter(({ action }) => action === 'port.forwarded');
  await works();
  const before = await entries();
  expect(before.map(({ detail }) => detail.port)).toContain(dev.port);
  const answers = await Promise.all(Array.from({ length: 3 * MAX_REQUESTS_PER_SECOND }, () => echoed(forward)));
  expect(new Set(answers)).toEqual(new Set(['hi']));
  expect(await entries()).toEqual(before);
});

test('it keeps the session from being idle', async () => {
  const isIdle = async () =>
    (await site.sql`select last_active_at < now() - interval '1 minute' as idle from sessions where id = ${id}`)[0]
      .idle;
  await site.sql`update sessions set last_active_at = now() - interval '1 hour' where id = ${id}`;
  await expect.poll(isIdle).toBe(false);
});

test('it outlasts its dev server, the link, the runner and the server, and tells of each failure once', async () => {
  const own = await ownForward();
  dev.server.close();
  for (let tries = 0; tries < 3; tries++) expect(await echoed(own)).toBe('ECONNRESET');
  await listen(dev.server, dev.port);
  await works(own);
  await expect.poll(() => own.cli.stderr).toMatch(/^Nothing listens on port \d+\. [^\n]+\nForwarding again\.\n$/);

  const faults = [() => laptop.proxy.cut(), () => laptop.stopRunner().then(() => laptop.startRunner())];
  for (const fault of [...faults, () => site.restartServer()]) {
    const { near, far } = await connection(own);
    const ends = Promise.all([howItEnds(near), howItEnds(far)]);
    await fault();
    expect(await ends).toEqual(['ECONNRESET', 'ECONNRESET']);
    await works(own);
  }
  expect(own.cli.stderr.match(/The connection to the server broke/g)).toHaveLength(1);
  await works();
});

test('Ctrl-C resets what is open, at both ends, and frees the port', async () => {
  const own = await ownForward();
  const { near, far } = await connection(own);
  const ends = Promise.all([howItEnds(near), howItEnds(far)]);
  expect(await own.cli.ctrlC()).toMatchObject({ code: 0, stderr: '' });
  expect(await ends).toEqual(['ECONNRESET', 'ECONNRESET']);
  expect(await echoed(own)).toBe('ECONNREFUSED');
});

test('it needs the right to drive, and ends when that is taken back', async () => {
  const { userId, token } = await site.addMember('bob');
  const env = signedIn('bob', token);
  const share = (access) => site.api.call('PUT /v1/sessions/{id}/shares/{userId}', { id, userId, body: { access } });
  await share('drive');
  const bobs = await ownForward(env);
  const { near, far } = await connection(bobs);
  const ends = Promise.all([howItEnds(near), howItEnds(far)]);
  await share('view');
  expect(await ends).toEqual(['ECONNRESET', 'ECONNRESET']);
  expectFailure(await bobs.cli.exited, /may no longer drive it/);
  expectFailure(await runCli(['forward', id, String(dev.port)], { env }), /but not drive it/);
});

test('it says what to do about a port that is wrong, not open, taken or here already', async () => {
  const fails = async (args, line, env = desk) =>
    expectFailure(await runCli(['forward', 'demo', ...args], { env }), line);
  const port = String(dev.port);
  await Promise.all([
    fails([new URL(site.url).port], /is Farhand's own, so/),
    fails(['http'], /"http" is no port/),
    fails([port, '--local', '65536'], /"65536" is no port/),
    fails([String(forward.localPort)], new RegExp(`is not open .* Its ports: ${port} \\(listed\\)\\. Start`)),
    fails([` :${port} `], /is in use on this machine.*--local 0/),
    fails([port], /runs on this machine/, laptop.env),
  ]);
});

test("the server's own port and database stay closed, even if the owner lists them", async () => {
  const own = [site.url, site.serverEnv.DATABASE_URL].map((url) => Number(new URL(url).port));
  const env = { ...laptop.env, FARHAND_HOME: site.serverEnv.FARHAND_HOME };
  const machine = await site.addMachine({ env: { FARHAND_HOME: env.FARHAND_HOME }, repos: [{ name: 'beside' }] });
  onTestFinished(() => machine.close());
  const { id: repoId, path } = await machine.listedRepo('beside');
  const ports = [...own, dev.port].sort((a, b) => a - b);
  await cliJson(['repo', 'add', path, '--ports', `${own.join(', ')} ${dev.port}`], { env });
  expect((await cliJson(['repo', 'ls'], { env })).items).toMatchObject([{ ports }]);
  const session = await site.api.startSession(repoId);
  expect(await site.api.list('GET /v1/sessions/{id}/ports', session)).toEqual([{ port: dev.port, command: null }]);
  // The server passes on any port, so these refusals are the runner's.
  for (const port of own) {
    const url = site.api.urlOf('GET /v1/sessions/{id}/forward', { id: session.id, query: { port } });
    const socket = new WebSocket(url, { headers: { authorization: `Bearer ${site.api.token}` } });
    const frames = [];
    socket.on('message', (data) => frames.push(String(data)));
    await once(socket, 'open');
    socket.send(encodeFrame({ type: 'stream.open', stream: 1, target: null }));
    const answer = await until('the answer', () => frames.find((frame) => frame.includes('"stream.')));
    expect(answer).toContain(`Port ${port} is Farhand's own`);
    socket.close();
  }
});

test('a client that sends bytes before its stream is open is dropped', async () => {
  const url = site.api.urlOf('GET /v1/sessions/{id}/forward', { id, query: { port: dev.port } });
  const socket = new WebSocket(url, { headers: { authorization: `Bearer ${site.api.token}` } });
  await once(socket, 'open');
  // The runner must not answer in between.
  laptop.runner.child.kill('SIGSTOP');
  onTestFinished(() => void laptop.runner.child.kill('SIGCONT'));
  socket.send(encodeFrame({ type: 'stream.open', stream: 1, target: null }));
  socket.send(encodeFrame({ type: 'stream.bytes', stream: 1, bytes: Buffer.from('early') }));
  expect((await once(socket, 'close'))[0]).toBe(1002);
});
