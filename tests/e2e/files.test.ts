import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { FaultProxy } from '../faults/support/proxy.ts';
import { Api } from '../support/api.ts';
import { type Org, startTenant, type Tenant } from '../support/tenant.ts';

const TOKEN = `ghp_${'aB3'.repeat(12)}`;
const MIB = 1024 * 1024;

let tenant: Tenant;
let api: Api;
let mate: Org;
let id: string;

function write(path: string, content: string | Buffer = '', root = tenant.repo.path): string {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), content);
  return join(root, path);
}

/** Far more than every buffer on the way holds, and it takes no room on disk. */
const writeHuge = (root?: string) => truncateSync(write('huge.bin', '', root), 1024 * MIB);
const address = (route: string, path: string, session = id) =>
  `/v1/sessions/${session}/${route}?${new URLSearchParams({ path })}`;
const download = (path: string, client = api, session = id) => client.fetch(address('file', path, session));
const names = async (path: string, session = id, client = api) =>
  (await client.call('GET /v1/sessions/{id}/files', { id: session, query: { path } })).items.map(({ name }) => name);
const share = (access: string) => api.put(`/v1/sessions/${id}/shares/${mate.userId}`, { access });
const hashOf = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest('hex');

/** A download whose first bytes have come, and which is read no further until `finish`. */
async function startHuge(client = api, session = id) {
  const response = await download('huge.bin', client, session);
  expect(response.status).toBe(200);
  const reader = response.body.getReader();
  await reader.read();
  return {
    cancel: () => reader.cancel(),
    async finish() {
      while (!(await reader.read()).done);
    },
  };
}

beforeAll(async () => {
  tenant = await startTenant();
  api = tenant.api;
  mate = await tenant.addMember('mate');
  ({ id } = await api.startSession(tenant.repo.id));
  writeHuge();
});
afterAll(() => tenant?.close());

test('files with odd names are listed, and come byte for byte under their names', async () => {
  const odd = [
    'a b.txt',
    ' edge ',
    `"it's".txt`,
    'two\nlines',
    'é日本😀.txt',
    '100%25.txt',
    '#1?&+=.txt',
    'a\\b',
    '-rf',
  ];
  const files = [
    ...odd.map((name) => [name, randomBytes(300)]),
    ['empty', Buffer.of()],
    ['long', randomBytes(5 * MIB)],
  ];
  for (const [name, bytes] of files) write(`odd/${name}`, bytes);
  const { items } = await api.call('GET /v1/sessions/{id}/files', { id, query: { path: 'odd' } });
  expect(new Set(items)).toEqual(new Set(files.map(([name, { length }]) => ({ name, kind: 'file', size: length }))));
  for (const [name, bytes] of files) {
    const response = await download(`odd/${name}`);
    expect(hashOf(await response.bytes()), name).toBe(hashOf(bytes));
    expect(decodeURIComponent(response.headers.get('content-disposition').split("UTF-8''")[1])).toBe(name);
  }
});

test('a picture has its media type, and nothing else has one that a browser would show', async () => {
  const types = { 'a.PNG': 'image/png', 'a.svg': 'image/svg+xml', 'a.html': 'application/octet-stream' };
  for (const [name, type] of Object.entries(types)) {
    const response = await download(write(name, 'x'));
    expect([response.headers.get('content-type'), await response.text()]).toEqual([type, 'x']);
    expect(response.headers.get('content-security-policy')).toMatch(/^sandbox; default-src 'none'/);
  }
});

test('no path leads outside, and bad input is named', async () => {
  const secret = write('../secret.txt', 'secret');
  symlinkSync(dirname(secret), join(tenant.repo.path, 'up'));
  for (const route of ['files', 'file', 'file/text']) {
    for (const path of ['../secret.txt', secret, 'up/secret.txt', 'up/nothing', 'up'])
      expect((await api.get(address(route, path))).body.error, `${route} ${path}`).toMatchObject({ code: 'forbidden' });
    expect((await api.get(address(route, 'nothing'))).status).toBe(404);
    expect((await api.get(address(route, 'a\0b'))).body.error.message).toContain('NUL');
  }
  expect((await api.get(address('file', ''))).body.error.message).toContain('is a folder');
  expect((await api.get(address('files', 'README.md'))).body.error.message).toContain('is a file');
});

test('it takes the right to drive, and names are masked for a teammate', async () => {
  write(`keys/${TOKEN}.txt`);
  write('keys/env', `TOKEN=${TOKEN}\n`);
  const { token } = await api.call('POST /v1/tokens', { body: { name: 'reader', readOnly: true } });
  await share('view');
  for (const client of [mate.api, new Api(tenant.url, token)]) {
    for (const route of ['files', 'files/find', 'file', 'file/text'])
      expect((await client.get(address(route, 'README.md'))).status, route).toBe(403);
    expect((await client.post(`/v1/sessions/${id}/files/locate`, { paths: ['README.md'] })).status).toBe(403);
  }
  await share('drive');
  expect(await names('keys')).toEqual(['env', `${TOKEN}.txt`]);
  expect(await names('keys', id, mate.api)).toEqual(['env', '[masked].txt']);
  const found = await mate.api.call('GET /v1/sessions/{id}/files/find', { id, query: { name: 'keys/ghp' } });
  expect(found.items).toEqual([{ path: 'keys/[masked].txt' }]);
  expect((await api.get(address('file/text', 'keys/env'))).body.text).toBe('TOKEN=[masked]\n');
  expect(await (await download('keys/env', mate.api)).text()).toBe(`TOKEN=${TOKEN}\n`);
});

describe('the workspace', () => {
  test("of a session in a worktree is that worktree, and not the repo's own folder", async () => {
    const session = await api.startSession(tenant.repo.id, { worktree: 'side' });
    write('only-here', '', session.cwd);
    expect(await names('', session.id)).toEqual(['.git', 'only-here', 'README.md']);
    expect((await api.get(address('file', join(tenant.repo.path, 'README.md'), session.id))).status).toBe(403);
  });

  test("may be no checkout and hold Farhand's home, which is refused, and outlasts the session's record", async () => {
    const { dir, home } = tenant.machine;
    write('notes/plan.md', 'the plan', dir);
    const repo = await tenant.addRepo({ name: 'everything', path: dir });
    const session = await api.startSession(repo.id);
    const pairing = join(home, 'runner/pairing.json');
    expect(pairing.startsWith(dir) && readFileSync(pairing, 'utf8')).toContain('secret');
    await api.call('POST /v1/sessions/{id}/stop', { id: session.id });
    for (const hasRecord of [true, false]) {
      if (!hasRecord) {
        await tenant.stopRunner();
        rmSync(join(home, 'runner/sessions', session.id), { recursive: true });
        await tenant.startRunner();
      }
      expect(await (await download('notes/plan.md', api, session.id)).text()).toBe('the plan');
      expect((await api.get(address('file', pairing, session.id))).status).toBe(403);
    }
  });
});

describe('a download', () => {
  test('that is stalled holds up no other', async () => {
    const stalled = await startHuge();
    onTestFinished(stalled.cancel);
    const bytes = randomBytes(8 * MIB);
    expect(hashOf(await (await download(write('other.bin', bytes))).bytes())).toBe(hashOf(bytes));
    expect(await names('')).toContain('other.bin');
  });

  test('fails when its share is taken back', async () => {
    await share('drive');
    const { finish } = await startHuge(mate.api);
    await share('view');
    await expect(finish()).rejects.toThrow('terminated');
  });

  test('fails when its file is rewritten', async () => {
    truncateSync(write('changing.bin'), 64 * MIB);
    const response = await download('changing.bin');
    writeFileSync(join(tenant.repo.path, 'changing.bin'), 'new', { flag: 'r+' });
    await expect(response.bytes()).rejects.toThrow('terminated');
  });

  test('fails when the link is cut or the runner is killed, and then the machine is called offline', async () => {
    const proxy = await FaultProxy.start(Number(new URL(tenant.url).port));
    onTestFinished(() => proxy.close());
    const machine = await tenant.addMachine({ url: `http://127.0.0.1:${proxy.port}`, repos: [{ name: 'far' }] });
    const repo = await machine.listedRepo('far');
    const session = await api.startSession(repo.id);
    writeHuge(repo.path);
    for (const fault of [() => proxy.cut(), () => machine.killRunner()]) {
      await expect.poll(async () => (await api.get(address('files', '', session.id))).status).toBe(200);
      const { finish } = await startHuge(api, session.id);
      await fault();
      await expect(finish()).rejects.toThrow('terminated');
    }
    await machine.waitUntil('offline');
    for (const route of ['files', 'file', 'file/text'])
      expect((await api.get(address(route, 'README.md', session.id))).body.error.code).toBe('runner_offline');
  });
});
