import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { type Rig, startRig } from '../../test/rig.ts';
import { system } from '../os/listeners/index.ts';
import { noteServerAddresses } from '../state/server-addresses.ts';
import { addRepo } from '../workspaces/repos.ts';

/** Answers once it has heard everything, so it needs a half-close. */
const SERVER = `
const [file, host, port] = process.argv.slice(2);
const server = require('net').createServer({ allowHalfOpen: true }, (socket) => {
  let heard = '';
  socket.on('data', (text) => (heard += text)).on('end', () => socket.end('ours: ' + heard));
});
server.listen(Number(port), host, () => {
  require('fs').writeFileSync(file + '.new', JSON.stringify({ pid: process.pid, port: server.address().port }));
  require('fs').renameSync(file + '.new', file);
});`;

let rig: Rig;
let main;
const hasIpv6 = await new Promise((resolve) => {
  const server = createServer().on('error', () => resolve(false));
  server.listen(0, '::1', () => server.close(() => resolve(true)));
});

async function launch(repoPath: string, more = {}) {
  const sessionId = randomUUID();
  await rig.server.ask('session.launch', { sessionId, repoPath, engine: 'shell', ...more });
  return { sessionId, repoPath, cwd: repoPath };
}

function addFolder(ports?: string) {
  const path = join(rig.root, randomUUID());
  mkdirSync(path);
  return addRepo(rig.home, { path, engine: 'shell', ports }, rig.options.env).path;
}

async function serve({ sessionId }, { host = '127.0.0.1', port = 0, as = (command) => `${command} &` } = {}) {
  const file = join(rig.root, randomUUID());
  const command = as(`${process.execPath} ${rig.root}/dev.cjs ${file} ${host} ${port} --token hunter2`);
  await expect.poll(async () => (await rig.send(sessionId, command)).hold).toBeNull();
  await expect.poll(() => existsSync(file)).toBe(true);
  const started = JSON.parse(readFileSync(file, 'utf8'));
  async function stop() {
    process.kill(started.pid);
    await expect.poll(async () => (await system.listeners()).some(({ port }) => port === started.port)).toBe(false);
  }
  return { port: started.port, stop };
}

async function stranger(port = 0, host = '127.0.0.1') {
  const server = createServer((socket) => {
    seen.connections++;
    socket.resume().end('stranger');
  });
  await once(server.listen(port, host), 'listening');
  onTestFinished(() => void server.close());
  const seen = { port: server.address().port, connections: 0, stop: () => once(server.close(), 'close') };
  return seen;
}

async function call(folder, port: number) {
  const { bytes } = await rig.server.streams.open({ kind: 'port', ...folder, port });
  return text(bytes.end('hi'));
}
const refusal = (folder, port: number) => call(folder, port).catch(({ code, message }) => `${code}: ${message}`);
const list = async (folder) => (await rig.server.ask('ports.list', folder)).items;

beforeAll(async () => {
  rig = await startRig();
  writeFileSync(join(rig.root, 'dev.cjs'), SERVER);
  const commit = 'git -c user.name=T -c user.email=t@example.com commit -qm first --allow-empty';
  execFileSync('sh', ['-ec', `git init -q -b main; ${commit}; git branch side`], {
    cwd: rig.cwd,
    env: rig.options.env,
  });
  main = await launch(rig.cwd);
});
afterAll(() => rig.close());

it.for([
  ['a descendant without the variable', (command) => `env -i ${command} &`],
  ['one that has left its parent', (command) => `(${command} &)`],
])('offers the port of %s, and passes a half-close on', async ([, as]) => {
  const { port } = await serve(main, { as });
  expect(await list(main)).toContainEqual({ port, command: 'node dev.cjs' });
  expect(await call(main, port)).toBe('ours: hi');
});

it('reaches a wildcard listener on loopback', async () => {
  for (const host of hasIpv6 ? ['0.0.0.0', '::', '::ffff:127.0.0.1'] : ['0.0.0.0']) {
    const { port, stop } = await serve(main, { host });
    expect(await call(main, port)).toBe('ours: hi');
    await stop();
  }
});

it("connects to the workspace's own address when a stranger has the same port on another", async () => {
  const other = await stranger();
  await serve(main, { host: hasIpv6 ? '::1' : '127.0.0.2', port: other.port });
  expect(await call(main, other.port)).toBe('ours: hi');
  expect(other.connections).toBe(0);
});

it('decides again for each connection, as the port changes hands', async () => {
  const { port, stop } = await serve(main);
  expect(await call(main, port)).toBe('ours: hi');
  await stop();
  expect(await refusal(main, port)).toMatch(/^unavailable: Nothing listens on port \d+\. Start/);

  const other = await stranger(port);
  expect(await refusal(main, port)).toMatch(/^forbidden: .*outside this workspace.*--ports \d+/);
  expect((await list(main)).map((item) => item.port)).not.toContain(port);
  expect(other.connections).toBe(0);

  await other.stop();
  await serve(main, { port });
  expect(await call(main, port)).toBe('ours: hi');
});

it('shares a port among the sessions of a workspace, and keeps a worktree apart', async () => {
  const beside = await launch(rig.cwd, { beside: main.sessionId });
  const worktree = await launch(rig.cwd, { worktree: { branch: 'side', create: false } });
  const [own, theirs] = [await serve(beside), await serve(worktree)];
  expect([await call(main, own.port), await call(worktree, theirs.port)]).toEqual(['ours: hi', 'ours: hi']);
  expect(await list(worktree)).toEqual([{ port: theirs.port, command: 'node dev.cjs' }]);
  expect(await refusal(main, theirs.port)).toMatch(/^forbidden/);
  expect(await refusal(worktree, own.port)).toMatch(/^forbidden/);
});

it('serves a folder that is no git checkout, also to a session that has ended and after a restart', async () => {
  const folder = addFolder();
  const [ended, running] = [await launch(folder), await launch(folder)];
  const { port } = await serve(running);
  await rig.server.ask('session.stop', ended);
  await rig.restart();
  expect(await call(ended, port)).toBe('ours: hi');
  expect(await refusal(main, port)).toMatch(/^forbidden/);
});

it('reaches a listed port for as long as it is listed', async () => {
  const other = await stranger(0, hasIpv6 ? '::1' : '127.0.0.1');
  const session = await launch(addFolder(` ${other.port}, `));
  expect(await list(session)).toEqual([{ port: other.port, command: null }]);
  expect(await call(session, other.port)).toBe('stranger');
  addRepo(rig.home, { path: session.repoPath, ports: '' }, rig.options.env);
  expect(await refusal(session, other.port)).toMatch(/^forbidden/);

  addRepo(rig.home, { path: session.repoPath, ports: String(other.port) }, rig.options.env);
  await other.stop();
  expect(await refusal(session, other.port)).toMatch(/^unavailable/);
});

it('gives nothing more for a made-up session, repo or folder', async () => {
  const other = await stranger();
  const listing = addFolder(String(other.port));
  const madeUp = [
    { ...main, repoPath: listing },
    { ...main, repoPath: listing, cwd: listing },
    { ...main, sessionId: randomUUID() },
    { sessionId: randomUUID(), repoPath: listing, cwd: rig.cwd },
    { sessionId: randomUUID(), repoPath: rig.cwd, cwd: listing },
    { sessionId: randomUUID(), repoPath: rig.root, cwd: listing },
    { ...main, host: '127.0.0.1' },
  ];
  for (const folder of madeUp) expect(await refusal(folder, other.port)).toMatch(/^(forbidden|repo_not_found)/);
  for (const port of [0, 65_536, '80', 1.5]) expect(await refusal(main, port)).toMatch(/^invalid_request/);
  expect(other.connections).toBe(0);
});

it("never reaches Farhand's own ports, even if they are listed", async () => {
  const others = await Promise.all(Array.from({ length: 5 }, () => stranger()));
  const [node, database, redis, embedded, elsewhere] = others.map(({ port }) => port);
  const stores = [`postgres://u:p@localhost:${database}/d`, `redis://[::1]:${redis}`, `redis://192.0.2.1:${elsewhere}`];
  noteServerAddresses(rig.home, `http://127.0.0.1:${node}`, stores);
  mkdirSync(join(rig.home, 'server/postgres/data'), { recursive: true });
  writeFileSync(join(rig.home, 'server/postgres/data/postmaster.pid'), `1\n/data\n0\n${embedded}\n`);
  const own = [Number(new URL(rig.server.url).port), node, database, redis, embedded];
  const session = await launch(addFolder([...own, elsewhere].join()));
  for (const port of own) expect(await refusal(session, port)).toMatch(/^forbidden: Port \d+ is Farhand's own/);
  expect(await list(session)).toEqual([{ port: elsewhere, command: null }]);
});

it('does not search the processes again for each connection', async () => {
  const { port } = await serve(main);
  await call(main, port);
  const search = vi.spyOn(system, 'processes');
  onTestFinished(() => search.mockRestore());
  const answers = await Promise.all(Array.from({ length: 100 }, () => call(main, port)));
  expect(new Set(answers)).toEqual(new Set(['ours: hi']));
  expect(search).not.toHaveBeenCalled();
});
