import { once } from 'node:events';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { readPairing } from '../../apps/runner/src/state/pairing.ts';
import { Api } from '../support/api.ts';
import { CliProcess, cliJson, expectFailure } from '../support/cli.ts';
import { Machine } from '../support/machine.ts';
import { ScriptedRunner } from '../support/scripted-runner.ts';
import { story } from '../support/story.ts';
import { startTenant, type Tenant } from '../support/tenant.ts';

let tenant: Tenant;
beforeAll(async () => {
  tenant = await startTenant();
});
afterAll(() => tenant?.close());

const statusOf = async (token: string) => (await new Api(tenant.url, token).get('/v1/me')).status;
const namesIn = async (path: string, api = tenant.api) => (await api.listAt(path)).map(({ name }) => name);
const homeFor = (name: string, api = tenant.api) => new Machine(join(tenant.dir, name), api);
const apiOn = (machine: Machine) => new Api(tenant.url, readPairing(machine.home).token);

/** Starts `farhand login`, and has `api` confirm its code. */
async function confirmedLogin(machine: Machine, name: string, { api = machine.api, url = tenant.url } = {}) {
  const login = new CliProcess(['login', url, '--name', name], { env: machine.env });
  onTestFinished(async () => void (await login.stop()));
  await expect.poll(() => login.stderr).toMatch(/Waiting/);
  await api.call('POST /v1/device-logins/confirm', {
    body: { userCode: login.stderr.match(/the code (\S+)\./)[1], approve: true },
  });
  return login;
}

/** Returns what asks for the status of a browser that `api` signed in. */
async function browserFrom(api: Api) {
  const { headers } = await new Api(tenant.url).post('/v1/sign-in', await api.call('POST /v1/sign-in-links'));
  const cookie = headers.getSetCookie()[0].split(';')[0];
  return async () => (await fetch(`${tenant.url}/v1/me`, { headers: { cookie } })).status;
}

/** A login by the API alone, up to its token. */
async function approve(api: Api, name: string) {
  const { deviceCode, userCode } = await api.call('POST /v1/device-logins', { body: { name } });
  await api.call('POST /v1/device-logins/confirm', { body: { userCode, approve: true } });
  return () => api.post('/v1/device-logins/token', { deviceCode });
}

it('numbers a host name that is taken, and keeps or changes to a name that is given', async () => {
  const { api } = await tenant.addOrg();
  const [one, two, three] = ['twin1', 'twin2', 'twin3'].map((name) => homeFor(name, api));
  const login = async (machine, ...args) =>
    (await machine.cli(['login', tenant.url, '--token', api.token, ...args])).stdout;
  const said = await Promise.all([login(one), login(two)]);
  expect(said.filter((text) => /as \S+-2\.\nYou have another machine named/.test(text))).toHaveLength(1);
  await Promise.all([login(two), login(three, '--name', hostname())]);
  expect((await namesIn('/v1/runners', api)).sort()).toEqual([hostname(), hostname(), `${hostname()}-2`]);

  expect(await login(three, '--name', 'desk')).toContain('still paired as desk');
  expect(await api.list('GET /v1/runners')).toContainEqual(
    expect.objectContaining({ name: 'desk', remedy: expect.stringContaining('Answer the questions') }),
  );
  expect(await namesIn('/v1/tokens', api)).toContain('farhand login on desk');
});

describe("a login's token", () => {
  it('ends with its machine, and so does all that was made with it', async () => {
    const [laptop, next] = [homeFor('laptop'), homeFor('next')];
    expect((await (await confirmedLogin(laptop, 'laptop')).exited).code).toBe(0);
    const api = apiOn(laptop);
    const browser = await browserFrom(api);
    const child = (await api.call('POST /v1/tokens', { body: { name: 'child' } })).token;
    const grandchild = (await new Api(tenant.url, child).call('POST /v1/tokens', { body: { name: 'grandchild' } }))
      .token;
    await (await confirmedLogin(next, 'next', { api })).exited;
    const tokens = [api.token, child, grandchild, apiOn(next).token];
    const collect = await approve(api, 'uncollected');
    const { code } = await api.call('POST /v1/invitations', { body: { role: 'owner' } });
    const preview = async () => (await tenant.api.post('/v1/invitations/preview', { code })).status;
    expect(await preview()).toBe(200);
    const { id } = await api.startSession(tenant.repo.id);
    const stream = await api.fetch(`/v1/sessions/${id}/events/stream`);
    expect(await Promise.all([browser(), ...tokens.map(statusOf)])).toEqual([200, 200, 200, 200, 200]);

    await tenant.api.call('DELETE /v1/runners/{id}', { id: readPairing(laptop.home).runnerId });
    expect(await Promise.all([browser(), ...tokens.map(statusOf)])).toEqual([401, 401, 401, 401, 401]);
    expect([(await collect()).status, await preview()]).toEqual([401, 404]);
    await stream.text();
    for (const args of [['send', 'demo', 'true'], ['link']]) expectFailure(await laptop.cli(args), /farhand login/);
    await tenant.api.call('POST /v1/sessions/{id}/stop', { id });
  });

  it('is tied to the machine that a program pairs with it', async () => {
    const { token } = (await (await approve(tenant.api, 'by hand'))()).body;
    const { runnerId } = await new Api(tenant.url, token).call('POST /v1/runners', { body: { name: 'by hand' } });
    await tenant.api.call('DELETE /v1/runners/{id}', { id: runnerId });
    expect(await statusOf(token)).toBe(401);
  });

  it('is not the one given with --token, which stays valid and is not kept', async () => {
    const machine = homeFor('given');
    await machine.login(tenant.url, 'given');
    await tenant.api.call('DELETE /v1/runners/{id}', { id: machine.runnerId });
    expect([await statusOf(apiOn(machine).token), await statusOf(tenant.api.token)]).toEqual([401, 200]);
  });

  it('is replaced by a second login, which leaves its browsers signed in', async () => {
    const { api } = await tenant.addMember('again');
    const machine = homeFor('again', api);
    await (await confirmedLogin(machine, 'again')).exited;
    const first = apiOn(machine);
    const browser = await browserFrom(first);
    expect((await (await confirmedLogin(machine, 'again', { api: first })).exited).stdout).toMatch(/still paired/);
    expect([await statusOf(first.token), await statusOf(apiOn(machine).token), await browser()]).toEqual([
      401, 200, 200,
    ]);
    expect(await namesIn('/v1/tokens', api)).toEqual(['From the operator', 'farhand login on again']);

    const other = await tenant.addOrg();
    await machine.cli(['login', tenant.url, '--token', other.token]);
    expect(await namesIn('/v1/tokens', api)).toEqual(['From the operator']);
    expect(await api.list('GET /v1/runners')).toMatchObject([{ connectivity: 'revoked' }]);
  });

  it('is not made by a login that is refused', async () => {
    const { api } = await tenant.addMember('viewer', 'viewer');
    const { code, stderr } = await (await confirmedLogin(homeFor('refused', api), 'refused')).exited;
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/viewer cannot pair/) });
    expect(await namesIn('/v1/tokens', api)).toEqual(['From the operator']);
  });

  it('is taken over by the next login, if the first was killed before it heard the answer', async () => {
    const { api } = await tenant.addMember('killed');
    const machine = homeFor('killed', api);
    let isHolding = true;
    const proxy = createServer(async (request, response) => {
      const { method, url, headers } = request;
      const body = (await text(request)) || undefined;
      const passed = headers.authorization ? { authorization: headers.authorization } : {};
      const answer = await fetch(tenant.url + url, { method, body, headers: passed });
      const said = await answer.text();
      if (isHolding && said.includes('"fh_')) proxy.emit('held');
      else response.writeHead(answer.status).end(said);
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => proxy.close().closeAllConnections());
    const url = `http://127.0.0.1:${proxy.address().port}`;

    const [login] = await Promise.all([confirmedLogin(machine, 'killed', { url }), once(proxy, 'held')]);
    await login.stop('SIGKILL');
    isHolding = false;
    expect((await (await confirmedLogin(machine, 'killed', { url })).exited).code).toBe(0);
    expect(await namesIn('/v1/tokens', api)).toEqual(['From the operator', 'farhand login on killed']);
    expect(await namesIn('/v1/runners', api)).toEqual(['killed']);
    const { runnerId, secret } = readPairing(machine.home);
    expect((await api.post('/v1/link/token', { runnerId, secret })).status).toBe(200);
  });
});

describe('a revoked machine', () => {
  it('may still run its sessions, which stay readable once its card is removed', async () => {
    const { api } = await tenant.addMember('leaver');
    const credential = await api.call('POST /v1/runners', { body: { name: 'lost' } });
    const runner = new ScriptedRunner({ ...credential, url: tenant.url });
    onTestFinished(() => runner.cut());
    await runner.connect();
    const { id } = await api.startSession((await api.list('GET /v1/repos'))[0].id);
    const path = `/v1/runners/${credential.runnerId}`;
    expect((await api.post(`${path}/remove`)).body.error.message).toMatch(/Revoke it first/);

    expect((await api.delete(path)).body.notice).toMatch(/1 session may still be running.*stop-sessions/);
    expect((await api.post(`${path}/remove`)).status).toBe(200);
    expect(await api.list('GET /v1/runners')).toEqual([]);
    expect(await namesIn('/v1/org/runners')).not.toContain('lost');
    expect(await api.call('GET /v1/sessions/{id}', { id })).toMatchObject({
      runnerName: 'lost',
      endDetail: expect.stringMatching(/may still be running/),
    });
    expect((await api.events(id)).at(-1).type).toBe('session.ended');
    expect(
      await tenant.api.list('GET /v1/audit', { query: { action: 'runner.removed', targetId: credential.runnerId } }),
    ).toHaveLength(1);
  });

  it('is listed once when it is paired again, under any name, or after a logout', async () => {
    const { api } = await tenant.addMember('returner');
    const machine = homeFor('returner', api);
    await machine.login(tenant.url, 'old name');
    await api.call('DELETE /v1/runners/{id}', { id: machine.runnerId });
    await machine.login(tenant.url, 'new name');
    await machine.cli(['logout']);
    expect(readdirSync(join(machine.home, 'runner')).filter((name) => name.startsWith('pairing'))).toEqual([]);
    await machine.login(tenant.url, 'new name');
    expect(await api.list('GET /v1/runners')).toMatchObject([{ id: machine.runnerId, connectivity: 'offline' }]);
  });
});

it('masks a secret in the name of a machine, a token, a login or a repo', async () => {
  const name = `x ghp_${'NotAReal'.repeat(5)}`;
  await tenant.api.call('POST /v1/runners', { body: { name } });
  await tenant.api.call('POST /v1/tokens', { body: { name } });
  const { userCode } = await tenant.api.call('POST /v1/device-logins', { body: { name } });
  const asking = await tenant.api.call('POST /v1/device-logins/confirm', { body: { userCode, approve: true } });
  const path = join(tenant.dir, 'oddly-named');
  mkdirSync(path);
  tenant.machine.registerRepo({ name, path });
  await expect.poll(() => tenant.api.list('GET /v1/repos')).toHaveLength(2);
  const lists = await Promise.all(
    ['runners', 'tokens', 'repos', 'audit'].map((one) => tenant.api.listAt(`/v1/${one}`)),
  );
  expect(JSON.stringify([asking, lists])).not.toContain('NotAReal');
});

describe('a command acts on what was named', () => {
  let here: Machine;
  let there: Machine;
  let outer;
  const run = (args: string[], cwd = tenant.dir) => cliJson(args, { env: here.env, cwd });

  beforeAll(async () => {
    const org = await tenant.addOrg();
    there = await tenant.addMachine({ org, name: 'there', repos: [{ name: 'shop' }] });
    here = await tenant.addMachine({ org, name: 'here' });
    outer = await there.listedRepo('shop');
  });

  story('before and after this machine has a repo at the same path', (step) => {
    step("never takes another machine's repo at this path for the one that you are in", async () => {
      expectFailure(await here.cli(['start'], { cwd: outer.path }), /shop@there.*farhand repo add/);
    });

    step("starts in this machine's innermost repo, by its real path, and from its worktree", async () => {
      const path = join(outer.path, 'inner');
      mkdirSync(join(path, 'deep'), { recursive: true });
      symlinkSync(join(path, 'deep'), join(tenant.dir, 'shortcut'));
      const [shop, inner] = [
        await here.addRepo({ name: 'shop', path: outer.path }),
        await here.addRepo({ name: 'inner', path }),
      ];
      expect(await run(['start'], join(tenant.dir, 'shortcut'))).toMatchObject({ repoId: inner.id });
      await here.cli(['chat', '/help'], { cwd: path });
      expect(await here.api.list('GET /v1/chats')).toMatchObject([{ repoId: inner.id }]);
      const { id, cwd, repoId } = await run(['start', '--worktree'], outer.path);
      expect(repoId).toBe(shop.id);
      expect((await run(['worktree', 'ls'], cwd)).items).toMatchObject([{ path: cwd }]);

      expectFailure(await here.cli(['stop', 'shop']), /shop@here \(.+\), shop@there \(.+\)/);
      expect(await run(['stop', 'shop@here'])).toMatchObject({ id });
    });

    step('keeps a worktree that has changed since it was shown', async () => {
      const path = `/v1/repos/${(await here.listedRepo('shop')).id}/worktrees`;
      const [{ name, path: folder }] = await here.api.listAt(path);
      writeFileSync(join(folder, 'seen'), '');
      const [shown] = await here.api.listAt(path);
      writeFileSync(join(folder, 'unseen'), '');
      expect((await here.api.post(`${path}/remove`, { name, discard: name, shown })).status).toBe(409);
      const [now] = await here.api.listAt(path);
      expect((await here.api.post(`${path}/remove`, { name, discard: name, shown: now })).status).toBe(200);
    });

    step('refuses an empty name, as from a variable that is not set', async () => {
      const commands = [
        ['start', '--repo', ''],
        ['send', ' ', 'true'],
        ['watch', ''],
        ['chat', '--repo', '', '/repos'],
      ];
      for (const result of await Promise.all(commands.map((args) => here.cli(args, { cwd: outer.path })))) {
        expectFailure(result, /is empty/);
      }
    });

    step('continues the latest chat of the repo that is named', async () => {
      const open = async (repoId: string) => (await here.api.call('POST /v1/chats', { body: { repoId } })).id;
      const [wanted, latest] = [await open((await here.listedRepo('inner')).id), await open(outer.id)];
      await here.cli(['chat', '--continue', '--repo', 'inner', '/repos']);
      expect(await here.api.list('GET /v1/chats/{id}/events', { id: latest })).toEqual([]);
      expect(await here.api.list('GET /v1/chats/{id}/events', { id: wanted })).not.toEqual([]);
    });
  });
});
