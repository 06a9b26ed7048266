import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { Api } from '../support/api.ts';
import { openChat } from '../support/chat.ts';
import { NO_ACCESS_RECHECK } from '../support/clock.ts';
import { CookieClient, signedInBy } from '../support/cookie-client.ts';
import { type Stack, startStack } from '../support/stack.ts';
import { story } from '../support/story.ts';

const PASSWORD = 'a long enough password';
const SECRET = `ghp_${'a1B2'.repeat(10)}`;

let stack: Stack;
let api: Api;
let sessionId: string;

beforeAll(async () => {
  stack = await startStack({ serverEnv: { FARHAND_SIGN_UP: 'open', ...NO_ACCESS_RECHECK } });
  api = stack.api;
  sessionId = (await api.startSession(stack.repo.id)).id;
});
afterAll(() => stack?.close());

const invite = async (role: string, by = api) => (await by.post('/v1/invitations', { role })).body;
const latest = async (action: string) => (await api.list('GET /v1/audit', { query: { action } }))[0];
const setRole = (userId: string, role: string) => api.patch(`/v1/members/${userId}`, { role });
const admin = (...args: string[]) => stack.serverCli(['admin', ...args, '--json']);

async function signUp(name: string, invitation?: string) {
  const browser = new CookieClient(stack.url);
  await browser.post('/v1/sign-up', { email: `${name}@example.com`, name, password: PASSWORD, invitation });
  const { user, org } = (await browser.get('/v1/me')).body;
  return { browser, userId: user.id, orgId: org.id };
}

/** Someone with an org of their own, who then joins the first org and so moves their browser to it. */
async function inTwoOrgs(name: string) {
  const person = await signUp(name);
  await person.browser.post('/v1/invitations/accept', await invite('admin'));
  return person;
}

function follow(browser: CookieClient, query = '') {
  const url = `${stack.url}/v1/sessions/${sessionId}/events/socket${query}`;
  const socket = new WebSocket(url, { headers: { cookie: browser.cookie } });
  let code: number | undefined;
  socket.on('close', (closed) => (code = closed));
  return once(socket, 'message').then(() => ({ socket, code: () => code }));
}

describe('a request that names an org', () => {
  test('acts there, whichever org the browser entered last, and nowhere once that org is gone', async () => {
    const { browser, orgId } = await inTwoOrgs('two');
    const own = browser.window({ 'farhand-org': orgId });
    expect((await own.patch('/v1/org', { name: 'Mine' })).body).toMatchObject({ id: orgId, name: 'Mine' });
    expect(await (await browser.fetch(`/v1/org/export?org=${orgId.toUpperCase()}`)).text()).toContain('Mine');
    expect((await browser.get('/v1/org')).body.name).toBe('org1');

    expect((await own.request('DELETE', '/v1/org', { name: 'Mine' })).status).toBe(200);
    expect((await own.patch('/v1/org', { retentionDays: 1 })).status).toBe(403);
    expect((await browser.get(`/v1/org?org=${orgId}`)).status).toBe(403);
    expect((await browser.get('/v1/org?org=mine')).status).toBe(400);
    expect(await api.call('GET /v1/org')).toMatchObject({ name: 'org1', retentionDays: null });
  });

  test('keeps its socket when the browser enters another org', async () => {
    const { browser, orgId, userId } = await inTwoOrgs('follower');
    const path = `/v1/sessions/${sessionId}/shares/${userId}`;
    await api.put(path, { access: 'view' });
    const { socket, code } = await follow(browser, `?org=${stack.org.orgId}`);
    await browser.post(`/v1/orgs/${orgId}/enter`);
    expect((await browser.get('/v1/me')).body.org.id).toBe(orgId);
    expect(await browser.list('GET /v1/orgs', { query: { holding: sessionId } })).toMatchObject([
      { id: stack.org.orgId },
    ]);

    let heard = '';
    socket.on('message', (frame) => (heard += frame));
    // A change of access has every stream of the org judged again.
    await api.put(path, { access: 'drive' });
    await api.tool('send_to_cli', { session: sessionId, text: 'echo still-following' });
    await expect.poll(() => heard).toContain('still-following');
    expect(code()).toBeUndefined();

    await api.delete(path);
    expect(await browser.list('GET /v1/orgs', { query: { holding: sessionId } })).toEqual([]);
  });

  test("is refused with another org's token, or in a browser that is now someone else's", async () => {
    const { browser, orgId, userId } = await inTwoOrgs('named');
    const { token } = (await browser.post('/v1/tokens', { name: 'org1 only' })).body;
    const holder = new Api(stack.url, token);
    for (const client of [holder, await signedInBy(holder)]) {
      expect((await client.get(`/v1/org?org=${orgId}`)).status).toBe(403);
      expect((await client.get(`/v1/org?org=${stack.org.orgId}`)).status).toBe(200);
    }

    const old = browser.window({ 'farhand-org': stack.org.orgId, 'farhand-user': userId });
    await browser.post('/v1/sign-in', await api.call('POST /v1/sign-in-links'));
    for (const path of ['/v1/chats', '/v1/sign-out'])
      expect((await old.post(path)).body.error?.message, path).toContain('someone else');
  });
});

describe('a change from a stale page', () => {
  test('is refused for a role and for a share', async () => {
    const { userId } = await stack.addMember('stale', 'viewer');
    expect((await api.patch(`/v1/members/${userId}`, { role: 'member', from: 'admin' })).status).toBe(409);
    expect((await api.patch(`/v1/members/${userId}`, { role: 'member', from: 'viewer' })).status).toBe(200);
    const path = `/v1/sessions/${sessionId}/shares/${userId}`;
    expect((await api.put(path, { access: 'view', from: 'drive' })).status).toBe(409);
    expect((await api.put(path, { access: 'view', from: null })).status).toBe(200);
  });
});

describe('the audit log', () => {
  test('names the session, repo and machine, and gives each change from old to new', async () => {
    const { userId } = await stack.addMember('logged');
    const { id } = await api.startSession(stack.repo.id, { prompt: 'echo private-words' });
    const where = { session: id.slice(0, 8), repo: 'demo', machine: 'machine1' };
    for (const access of ['view', 'drive'])
      await api.call('PUT /v1/sessions/{id}/shares/{userId}', { id, userId, body: { access } });
    await api.call('PUT /v1/repos/{id}/shares/{userId}', { id: stack.repo.id, userId, body: { access: 'view' } });
    await api.call('DELETE /v1/repos/{id}/shares/{userId}', { id: stack.repo.id, userId });
    await api.call('DELETE /v1/sessions/{id}', { id });
    const entries = await api.list('GET /v1/audit', { query: { targetId: id } });
    expect(entries.map(({ action }) => action)).toEqual(expect.arrayContaining(['message.sent', 'session.deleted']));
    expect(entries).toMatchObject(entries.map(() => ({ detail: where })));
    expect(JSON.stringify(entries)).not.toContain('private-words');
    expect(entries.find(({ action }) => action === 'share.granted').detail).toMatchObject({
      from: 'view',
      to: 'drive',
    });
    expect((await latest('share.revoked')).detail).toMatchObject({
      repo: 'demo',
      user: 'logged',
      from: 'view',
      to: null,
    });

    await api.call('PATCH /v1/org', { body: { name: 'org1', retentionDays: 30 } });
    await api.call('PATCH /v1/org', { body: { retentionDays: null } });
    expect((await api.list('GET /v1/audit', { query: { action: 'org.changed' } })).map(({ detail }) => detail)).toEqual(
      [
        { setting: 'retentionDays', from: 30, to: null, retentionDays: null },
        { setting: 'retentionDays', from: null, to: 30, retentionDays: 30 },
      ],
    );
  });

  test('has withdrawn invitations, and masks secrets as they are written and as they are read', async () => {
    const { id } = await api.call('POST /v1/invitations', { body: { note: `for ${SECRET}` } });
    await api.call('DELETE /v1/invitations/{id}', { id });
    expect(await latest('invitation.withdrawn')).toMatchObject({ targetId: id, detail: { note: 'for [masked]' } });
    expect(JSON.stringify(await stack.sql`select detail from audit_log`)).not.toContain(SECRET);

    await stack.sql`insert into audit_log (org_id, action, detail)
      values (${stack.org.orgId}, 'token.created', jsonb_build_object('name', ${SECRET}::text))`;
    expect((await latest('token.created')).detail).toEqual({ name: '[masked]' });
  });
});

describe('access ends when its reason does', () => {
  let host;
  let guest;
  let repo;
  let ids: string[];

  beforeAll(async () => {
    [host, guest] = [await stack.addMember('host'), await stack.addMember('guest')];
    repo = await (await stack.addMachine({ org: host, repos: [{ name: 'theirs' }] })).listedRepo('theirs');
    ids = await Promise.all([0, 1, 2].map(async () => (await host.api.startSession(repo.id)).id));
    await host.api.call('PUT /v1/repos/{id}/shares/{userId}', {
      id: repo.id,
      userId: guest.userId,
      body: { access: 'drive' },
    });
    await host.api.call('PUT /v1/sessions/{id}/shares/{userId}', {
      id: ids[0],
      userId: guest.userId,
      body: { access: 'drive' },
    });
    await openChat(host.api);
  });

  story("a machine's owner is made a viewer, and then removed", (step) => {
    step("nobody drives a viewer's machine, and the viewer can stop what runs there", async () => {
      const terminal = await guest.api.terminal(ids[0]);
      const readOnly = new Api(
        stack.url,
        (await host.api.call('POST /v1/tokens', { body: { name: 'ro', readOnly: true } })).token,
      );
      await setRole(host.userId, 'viewer');
      expect((await guest.api.call('GET /v1/sessions/{id}', { id: ids[0] })).access).toBe('view');
      expect((await guest.api.post('/v1/sessions', { repoId: repo.id })).status).toBe(403);
      await expect.poll(() => terminal.socket.readyState).toBeGreaterThan(1);
      expect((await host.api.put(`/v1/repos/${repo.id}/shares/${guest.userId}`, { access: 'drive' })).status).toBe(403);

      for (const client of [readOnly, guest.api])
        expect(await client.tool('end_session', { session: ids[1] })).toMatchObject({ code: 'forbidden' });
      expect((await host.api.call('POST /v1/sessions/{id}/stop', { id: ids[1] })).state).toBe('ended');
      expect(await host.api.tool('end_session', { session: ids[2] })).toMatchObject({ ok: true });
      expect((await host.api.post(`/v1/sessions/${ids[0]}/messages`, { id: randomUUID(), text: 'x' })).status).toBe(
        403,
      );
    });

    step("a removed member's shares end, and an admin deletes what is left without reading it", async () => {
      expect((await api.delete(`/v1/org/former-members/${host.userId}`)).status).toBe(404);
      expect((await api.delete(`/v1/sessions/${ids[1]}`)).status).toBe(404);
      await api.call('DELETE /v1/members/{id}', { id: host.userId });
      expect(await guest.api.list('GET /v1/sessions')).toEqual([]);
      expect(await guest.api.list('GET /v1/repos')).toEqual([]);

      expect((await api.get(`/v1/sessions/${ids[1]}`)).status).toBe(404);
      expect((await guest.api.delete(`/v1/sessions/${ids[1]}`)).status).toBe(404);
      expect((await api.delete(`/v1/sessions/${ids[1]}`)).status).toBe(200);
      expect(await api.list('GET /v1/org/former-members')).toEqual([
        { id: host.userId, name: 'host', sessions: 2, chats: 1 },
      ]);
      expect((await api.delete(`/v1/org/former-members/${host.userId}`)).status).toBe(200);
      expect(await api.list('GET /v1/org/former-members')).toEqual([]);
      expect(await stack.sql`select from events where timeline_id in ${stack.sql(ids)}`).toHaveLength(0);
      expect((await api.get(`/v1/sessions/${sessionId}`)).status).toBe(200);
    });

    step('an upgrade ends the shares that an older version left', async () => {
      const { sql, org } = stack;
      const folder = 'packages/db/migrations';
      const upgrade = readFileSync(
        `${folder}/${readdirSync(folder).find((name) => name.endsWith('_members.sql'))}`,
        'utf8',
      );
      const left = async () => {
        await sql.unsafe(upgrade).simple();
        return (await sql`select access from shares where user_id = ${guest.userId}`).map(({ access }) => access);
      };
      await sql`delete from shares where user_id = ${guest.userId}`;
      await sql`insert into shares (org_id, user_id, repo_id, access) values (${org.orgId}, ${guest.userId}, ${repo.id}, 'drive')`;
      await sql`insert into identity.members (org_id, user_id, role) values (${org.orgId}, ${host.userId}, 'member')`;
      expect(await left()).toEqual(['drive']);
      await sql`update identity.members set role = 'viewer' where user_id = ${host.userId}`;
      expect(await left()).toEqual(['view']);
      await sql`delete from identity.members where user_id = ${host.userId}`;
      expect(await left()).toEqual([]);
    });
  });

  test('a change of role withdraws only the invitations that their maker could no longer give', async () => {
    const maker = await stack.addMember('maker', 'admin');
    const works = async ({ code }) => (await api.post('/v1/invitations/preview', { code })).status === 200;
    const forMember = await invite('member', maker.api);
    await setRole(maker.userId, 'owner');
    const forOwner = await invite('owner', maker.api);
    expect(await works(forMember)).toBe(true);
    await setRole(maker.userId, 'admin');
    expect([await works(forMember), await works(forOwner)]).toEqual([true, false]);
    expect((await latest('invitation.withdrawn')).targetId).toBe(forOwner.id);
    await setRole(maker.userId, 'member');
    expect(await works(forMember)).toBe(false);
  });

  test("an invitation raises a member's role, and is not spent where it would lower it", async () => {
    const { browser } = await signUp('rising', (await invite('viewer')).code);
    expect((await browser.post('/v1/invitations/accept', await invite('member'))).body.role).toBe('member');
    expect((await latest('member.role_changed')).detail).toMatchObject({ from: 'viewer', to: 'member' });
    const lower = await invite('viewer');
    expect((await browser.post('/v1/invitations/accept', lower)).body.error.message).toContain('already, as member');
    expect((await api.post('/v1/invitations/preview', lower)).status).toBe(200);
  });
});

describe('an account', () => {
  test('that has deleted its only org can make another', async () => {
    const { browser } = await signUp('solo');
    await browser.request('DELETE', '/v1/org', { name: "solo's org" });
    expect((await browser.post('/v1/orgs', { name: 'Again' })).status).toBe(201);
    expect((await browser.get('/v1/me')).body).toMatchObject({ org: { name: 'Again' }, role: 'owner' });
  });

  test('in two orgs gets its first password from a token of each, and not from one alone', async () => {
    const create = async (name: string) =>
      JSON.parse((await admin('create-org', name, '--owner', 'both@example.com')).stdout);
    const [first, second] = [await create('First'), await create('Second')];
    const weaker = async (settings: object) =>
      (await new Api(stack.url, second.token).call('POST /v1/tokens', { body: { name: 'weaker', ...settings } })).token;
    const browser = await signedInBy(new Api(stack.url, first.token));
    const set = (tokens?: string[]) => browser.put('/v1/me/password', { password: PASSWORD, tokens });
    const others = [
      first.token,
      stack.org.token,
      await weaker({}),
      await weaker({ readOnly: true, expiresInDays: null }),
    ];
    const login = { name: 'laptop', secretHash: 'a'.repeat(64) };
    others.push((await new Api(stack.url, second.token).call('POST /v1/logins', { body: login })).token);
    for (const tokens of [undefined, ...others.map((token) => [token])]) expect((await set(tokens)).status).toBe(403);
    expect((await set([second.token])).status).toBe(200);

    await browser.post('/v1/sign-in', { email: 'both@example.com', password: PASSWORD });
    expect(await browser.list('GET /v1/orgs')).toMatchObject([{ name: 'First' }, { name: 'Second' }]);
  });

  test('whose address nobody has proved gets nothing from the operator until they name it', async () => {
    const [squatter, honest] = [await signUp('boss'), await signUp('honest')];
    const add = (name: string, ...more: string[]) =>
      admin('add-member', stack.org.orgId, '--email', `${name}@example.com`, ...more);
    const refusals = await Promise.all([
      add('boss'),
      add('boss', '--account', honest.userId),
      admin('create-org', 'Bank', '--owner', 'boss@example.com'),
    ]);
    expect(await squatter.browser.list('GET /v1/orgs')).toHaveLength(1);
    for (const { stdout, stderr } of refusals) expect(stdout + stderr).toContain('--account');

    const [fresh, named] = await Promise.all([
      add('boss', '--account', 'new'),
      add('honest', '--account', honest.userId),
    ]);
    expect(JSON.parse(fresh.stdout).userId).not.toBe(squatter.userId);
    expect(JSON.parse(named.stdout).userId).toBe(honest.userId);
    expect(await squatter.browser.list('GET /v1/orgs')).toHaveLength(1);
    expect(await honest.browser.list('GET /v1/orgs')).toHaveLength(2);
  });

  test.each([
    ['signs out', (browser) => browser.post('/v1/sign-out')],
    ['is reset by the operator', (_, email) => admin('reset-password', email)],
    [
      'gets a new password elsewhere',
      async (_, email) => {
        const other = new CookieClient(stack.url);
        await other.post('/v1/sign-in', { email, password: PASSWORD });
        await other.put('/v1/me/password', { password: 'another long password', current: PASSWORD });
      },
    ],
  ])('that %s loses its sockets in every org', async (how, end) => {
    const name = how.split(' ')[0];
    const { browser, orgId, userId } = await inTwoOrgs(name);
    await api.call('PUT /v1/sessions/{id}/shares/{userId}', { id: sessionId, userId, body: { access: 'view' } });
    const { code } = await follow(browser, `?org=${stack.org.orgId}`);
    await browser.post(`/v1/orgs/${orgId}/enter`);
    await end(browser, `${name}@example.com`);
    await expect.poll(code).toBe(4403);
  });
});
