import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { openDatabase } from '@farhand/db';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Api } from '../../../../tests/support/api.ts';
import { NO_CHAT_APPS } from '../../../../tests/support/cli.ts';
import { CookieClient, signedInBy } from '../../../../tests/support/cookie-client.ts';
import { createDatabase } from '../../../../tests/support/database.ts';
import { CALLBACK, consentRequestAt, McpApp, signInParameters } from '../../../../tests/support/mcp-client.ts';
import { columnsWith } from '../../../../tests/support/walk-routes.ts';
import { Operator } from '../features/operator/operator.ts';
import { MAX_UNUSED_CLIENTS } from '../identity/oauth/clients.ts';
import { sweepOAuth } from '../identity/oauth/sweep.ts';
import { readServerConfig } from '../platform/config.ts';
import { startServer } from './server.ts';

/** What clients publish, by address. Nothing is dialled. */
const published = vi.hoisted(() => new Map());
vi.mock('../platform/public-fetch.ts', () => ({
  publicFetch: () => async (url) =>
    Response.json(published.get(String(url)) ?? {}, { status: published.has(String(url)) ? 200 : 404 }),
}));

const folder = (path) => fileURLToPath(new URL(`../../../../${path}`, import.meta.url));
const logged = [];
let database, db, operator, server, url;

function serve(own, env = {}) {
  return startServer({
    config: readServerConfig({ FARHAND_PORT: '0', ...NO_CHAT_APPS, ...env }),
    databaseUrl: own.url,
    secret: 'a secret that is long enough for a test',
    migrationsDir: folder('packages/db/migrations'),
    consoleDir: folder('apps/console'),
    log: pino({ level: 'debug' }, { write: (line) => logged.push(line) }),
  });
}

beforeAll(async () => {
  database = await createDatabase();
  server = await serve(database);
  url = server.url;
  db = await openDatabase(database.url);
  operator = new Operator(db);
});
afterAll(async () => {
  await Promise.all([server?.stop(), db?.close()]);
  await database?.drop();
  expect(logged.filter((line) => /fh[of]?_[\w-]{20}|"level":50/.test(line))).toEqual([]);
});

async function withBrowser(credentials) {
  const api = new Api(url, credentials.token);
  return { ...credentials, api, browser: await signedInBy(api) };
}
const newOwner = async () => withBrowser(await operator.createOrg('Acme', `${randomUUID()}@example.com`));
const grantsOf = async ({ api }) => (await api.list('GET /v1/tokens')).filter(({ grantedTo }) => grantedTo);
const audited = async ({ api }, action) =>
  (await api.list('GET /v1/audit', { query: { action } })).map(({ detail }) => detail);

async function connected(person, options = {}) {
  const app = new McpApp(`${url}/mcp`, options);
  const client = await app.signIn(person.browser, person.orgId, options.readOnly);
  return Object.assign(app, { client });
}

async function post(path, fields, headers = {}) {
  const response = await fetch(url + path, { method: 'POST', headers, body: new URLSearchParams(fields) });
  return { status: response.status, ...(await response.json()) };
}
const refresh = ({ saved }, token = saved.tokens.refresh_token) =>
  post('/oauth2/token', {
    grant_type: 'refresh_token',
    refresh_token: token,
    client_id: saved.clientInformation.client_id,
  });
/** A GET is refused with 405 only once its token has passed. */
const works = async (token) => (await new Api(url, token).get('/mcp')).status === 405;

async function register(metadata = {}, headers = {}) {
  const body = JSON.stringify({ redirect_uris: [CALLBACK], token_endpoint_auth_method: 'none', ...metadata });
  const response = await fetch(`${url}/oauth2/register`, { method: 'POST', headers, body });
  return { status: response.status, ...(await response.json()) };
}

/** A sign-in by hand, as far as the consent page. */
async function ask(clientId, more = {}) {
  const { query, verifier } = signInParameters(clientId, more);
  const request = await consentRequestAt(`${url}/oauth2/authorize?${query}`);
  const fields = { grant_type: 'authorization_code', client_id: clientId, code_verifier: verifier };
  async function allow({ browser, orgId }) {
    const answer = await browser.call('POST /v1/consents', { body: { request, allow: { orgId, readOnly: false } } });
    return { ...fields, redirect_uri: query.get('redirect_uri'), code: new URL(answer.url).searchParams.get('code') };
  }
  return { request, allow, preview: ({ browser }) => browser.post('/v1/consents/preview', { request }) };
}

describe('discovery', () => {
  test('a 401 leads to metadata that names only what is served', async () => {
    const refused = await new Api(url).post('/mcp');
    const where = `${url}/.well-known/oauth-protected-resource/mcp`;
    expect(refused.status).toBe(401);
    expect(refused.headers.get('www-authenticate')).toContain(`resource_metadata="${where}"`);
    expect(await (await fetch(where)).json()).toMatchObject({ resource: `${url}/mcp`, authorization_servers: [url] });
    const { body } = await new Api(url).get('/.well-known/oauth-authorization-server');
    expect(body).toMatchObject({
      issuer: url,
      code_challenge_methods_supported: ['S256'],
      grant_types_supported: ['authorization_code', 'refresh_token'],
      client_id_metadata_document_supported: true,
      token_endpoint_auth_methods_supported: expect.arrayContaining(['none', 'private_key_jwt']),
    });
    const addresses = Object.values(body).filter((value) => String(value).startsWith(`${url}/`));
    expect(addresses.sort()).toEqual(['authorize', 'register', 'revoke', 'token'].map((end) => `${url}/oauth2/${end}`));
  });

  test("other well-known paths, and the plugins' other routes, are 404", async () => {
    const { browser } = await newOwner();
    const wellKnown = ['', '/', '/security.txt', '/openid-configuration', '/oauth-protected-resource/other'];
    const others = ['userinfo', 'get-clients', 'consent', 'create-client', 'introspect'];
    for (const path of [...wellKnown.map((end) => `/.well-known${end}`), ...others.map((end) => `/oauth2/${end}`)])
      expect([(await browser.get(path)).status, (await browser.post(path)).status], path).toEqual([404, 404]);
  });

  test('the address works as people type it: with localhost, and a trailing slash', async () => {
    const { browser, orgId } = await newOwner();
    const client = await new McpApp(`${url.replace('127.0.0.1', 'localhost')}/mcp/`).signIn(browser, orgId);
    expect((await client.listTools()).tools).not.toEqual([]);
  });

  test('a server on plain HTTP starts, takes tokens, and says why clients cannot sign in', async () => {
    const own = await createDatabase();
    const plain = await serve(own, { FARHAND_PUBLIC_URL: 'http://farhand.test' });
    onTestFinished(() => plain.stop().then(own.drop));
    const api = new Api(plain.localUrl);
    expect((await api.post('/mcp')).headers.get('www-authenticate')).toBe('Bearer realm="Farhand"');
    expect((await api.get('/.well-known/oauth-authorization-server')).body.error.message).toContain('HTTPS');
  });
});

describe('a grant', () => {
  test('is listed, exported and audited, works only on /mcp, and ends at once when it is revoked', async () => {
    const owner = await newOwner();
    const app = await connected(owner);
    const { access_token: token, refresh_token } = app.saved.tokens;
    const [grant] = await grantsOf(owner);
    const facts = { name: 'Some app', readOnly: false, grantedTo: 'app.example' };
    expect(grant).toMatchObject(facts);
    expect(await audited(owner, 'token.created')).toEqual([facts]);
    const exported = await (await owner.api.fetch('/v1/org/export')).text();
    const records = exported.trim().split('\n').map(JSON.parse);
    expect(records).toContainEqual({ record: 'grant', userId: owner.userId, ...grant });

    const bearer = new Api(url, token);
    for (const path of ['/v1/tools/list_repos', '/v1/tokens', '/v1/sign-in-links', '/v1/consents'])
      expect((await bearer.post(path)).status, path).toBe(401);
    expect((await bearer.get('/v1/me')).body.error.message).toContain('only on /mcp');
    expect([await works(token), await works(refresh_token)]).toEqual([true, false]);
    const next = await refresh(app);
    for (const secret of [token, refresh_token, next.access_token, next.refresh_token])
      expect(await columnsWith(database.sql, secret.slice(4))).toEqual([]);

    await owner.api.call('DELETE /v1/tokens/{id}', { id: grant.id });
    expect([await works(token), await works(next.access_token)]).toEqual([false, false]);
    expect(await refresh(app, next.refresh_token)).toMatchObject({ error: 'invalid_grant' });
    expect(await audited(owner, 'token.revoked')).toEqual([{ name: 'Some app', grantedTo: 'app.example' }]);
    expect(await app.start()).toContain('/oauth2/authorize');
  });

  test('outlasts its access token and the sign-in that gave it', async () => {
    const owner = await newOwner();
    const app = await connected(owner, { readOnly: true });
    const first = app.saved.tokens.access_token;
    await owner.browser.call('POST /v1/sign-out');
    expect(await works(first)).toBe(true);
    await database.sql`update identity.oauth_access_tokens set expires_at = now() - interval '1 s' where user_id = ${owner.userId}`;
    expect(await works(first)).toBe(false);
    const names = (await app.client.listTools()).tools.map(({ name }) => name);
    expect(app.saved.tokens.access_token).not.toBe(first);
    expect([names.includes('read_terminal'), names.includes('send_to_cli')]).toEqual([true, false]);
  });

  test('is in the org that the answer names, and is refused for any other person or org', async () => {
    const email = `${randomUUID()}@example.com`;
    const first = await withBrowser(await operator.createOrg('First', email));
    await first.browser.call('PUT /v1/me/password', { body: { password: 'a long password' } });
    const browser = new CookieClient(url);
    await browser.call('POST /v1/sign-in', { body: { email, password: 'a long password' } });
    const { code } = await (await newOwner()).api.call('POST /v1/invitations', { body: {} });
    const second = await browser.call('POST /v1/invitations/accept', { body: { code } });
    await browser.call('POST /v1/orgs/{id}/enter', { id: first.orgId });
    const { saved } = await connected({ browser, orgId: second.id });
    expect(await grantsOf(first)).toEqual([]);
    expect(await grantsOf({ api: browser.window({ 'farhand-org': second.id }) })).toHaveLength(1);
    expect((await new Api(url, saved.tokens.access_token).get(`/mcp?org=${first.orgId}`)).status).toBe(403);

    const { request } = await ask(saved.clientInformation.client_id);
    const allow = async (from, orgId) =>
      (await from.post('/v1/consents', { request, allow: { orgId, readOnly: true } })).status;
    const stranger = await newOwner();
    expect(await allow(browser, stranger.orgId)).toBe(403);
    // A token of one org signed this browser in.
    expect(await allow(first.browser, second.id)).toBe(403);
    expect(await allow(browser.window({ 'farhand-user': stranger.userId }), second.id)).toBe(401);
    expect(await allow(browser.window({ origin: 'https://app.example' }), second.id)).toBe(403);
    expect(await allow(first.api, first.orgId)).toBe(403);
  });

  test('ends with its member, even if they come back, and with its org', async () => {
    const owner = await newOwner();
    const email = `${randomUUID()}@example.com`;
    const member = await withBrowser(await operator.addMember(owner.orgId, email, 'member'));
    const [ours, theirs] = [await connected(owner), await connected(member)];
    await owner.api.call('DELETE /v1/members/{id}', { id: member.userId });
    await operator.addMember(owner.orgId, email, 'member');
    expect(await works(theirs.saved.tokens.access_token)).toBe(false);
    expect(await refresh(theirs)).toMatchObject({ error: 'invalid_grant' });

    const [{ id }] = await grantsOf(owner);
    expect((await owner.api.request('DELETE', '/v1/org', { name: 'Acme' })).status).toBe(200);
    expect(await works(ours.saved.tokens.access_token)).toBe(false);
    expect(await columnsWith(database.sql, id)).toEqual([]);
  });

  test('can do no more, and last no longer, than the token that signed the browser in', async () => {
    const owner = await newOwner();
    const signedInWith = async (body) => {
      const made = await owner.api.call('POST /v1/tokens', { body: { name: 'short', ...body } });
      return { ...made, ...(await withBrowser({ orgId: owner.orgId, token: made.token })) };
    };
    const short = await signedInWith({ expiresInDays: 1 });
    const app = await connected(short);
    const [grant] = await grantsOf(owner);
    expect(grant.expiresAt).toBe(short.expiresAt);
    await database.sql`update identity.api_tokens set expires_at = now() - interval '1 s' where id = ${grant.id}`;
    expect(await works(app.saved.tokens.access_token)).toBe(false);
    expect(await refresh(app)).toMatchObject({ error: 'invalid_grant' });

    await database.sql`update identity.api_tokens set read_only = true where id = ${short.id}`;
    await expect((await ask(app.saved.clientInformation.client_id)).allow(short)).rejects.toThrow('read-only');
  });

  test('ends, alone, when a replaced refresh token comes back late. An early one gets the same answer', async () => {
    const owner = await newOwner();
    const app = await connected(owner);
    const other = await post('/oauth2/token', await (await ask(app.saved.clientInformation.client_id)).allow(owner));
    const [next, ...atOnce] = await Promise.all([refresh(app), refresh(app), refresh(app)]);
    for (const again of [...atOnce, await refresh(app)])
      expect(again).toMatchObject({ status: 200, refresh_token: next.refresh_token });
    await database.sql`update identity.oauth_refresh_tokens set rotation_replay_expires_at = now() - interval '1 s'
      where user_id = ${owner.userId} and rotated_at is not null`;
    expect(await refresh(app)).toMatchObject({ error: 'invalid_grant' });
    expect([await works(next.access_token), await works(other.access_token)]).toEqual([false, true]);
    expect(await audited(owner, 'token.revoked')).toMatchObject([{ why: 'a refresh token was used twice' }]);
  });

  test.each(['access_token', 'refresh_token'])('ends when its client revokes its %s', async (kind) => {
    const owner = await newOwner();
    const token = (await connected(owner)).saved.tokens[kind];
    for (const _ of ['first', 'again']) expect(await post('/oauth2/revoke', { token })).toEqual({ status: 200 });
    expect(await grantsOf(owner)).toEqual([]);
  });

  test('is swept away once no client can use it', async () => {
    const owner = await newOwner();
    const used = await connected(owner, { name: 'Used' });
    await connected(owner, { name: 'Lapsed' });
    await (await ask((await register({ client_name: 'Never collected' })).client_id)).allow(owner);
    await database.sql`update identity.api_tokens set created_at = now() - interval '1 h'
      where member_id in (select id from identity.members where user_id = ${owner.userId})`;
    await database.sql`update identity.oauth_refresh_tokens set expires_at = now() - interval '1 s'
      where reference_id in (select id from identity.api_tokens where name = 'Lapsed')`;
    await (await ask((await register({ client_name: 'On its way' })).client_id)).allow(owner);
    await sweepOAuth(db);
    expect((await grantsOf(owner)).map(({ name }) => name)).toEqual(['Used', 'On its way']);
    expect([await works(used.saved.tokens.access_token), await works(owner.token)]).toEqual([true, true]);
  });
});

describe('a request', () => {
  test.each([
    ['an unknown client', { client_id: 'nobody' }, 'does not know that app'],
    ['another address to return to', { redirect_uri: 'https://other.example/callback' }, 'has not registered'],
    ['no PKCE', { code_challenge: undefined, code_challenge_method: undefined }, 'pkce is required'],
    ['plain PKCE', { code_challenge_method: 'plain' }, 'S256'],
    ['a token in place of a code', { response_type: 'token' }, 'response_type'],
    ["another server's resource", { resource: 'https://other.example/mcp' }, 'other.example/mcp'],
  ])('with %s is explained on the page, and leads nowhere', async (_, more, cause) => {
    const owner = await newOwner();
    const { preview, allow, request } = await ask((await register()).client_id, more);
    expect((await preview(owner)).body.error.message).toContain(cause);
    await expect(allow(owner)).rejects.toThrow(cause);
    expect((await owner.browser.post('/v1/consents', { request })).status).toBe(400);
    expect(await grantsOf(owner)).toEqual([]);
  });

  test('whose document cannot be had says why', async () => {
    const { preview } = await ask('https://app.example/missing.json');
    expect((await preview(await newOwner())).body.error.message).toMatch(/could not fetch.*HTTP 404/);
  });

  test('gets a refresh token whatever scopes and prompts it names', async () => {
    const { client_id } = await register({ scope: 'claudeai', logo_uri: null });
    const { allow } = await ask(client_id, { scope: 'openid claudeai', prompt: 'login', resource: `${url}/mcp/` });
    const tokens = await post('/oauth2/token', { ...(await allow(await newOwner())), resource: `${url}/mcp/` });
    const again = { grant_type: 'refresh_token', client_id, refresh_token: tokens.refresh_token, scope: 'claudeai' };
    expect(await works((await post('/oauth2/token', again)).access_token)).toBe(true);
  });

  test('has a code that needs its verifier, its resource and its grant, and works once', async () => {
    const owner = await newOwner();
    const { allow } = await ask((await register()).client_id);
    const fields = await allow(owner);
    const trade = (more) => post('/oauth2/token', { ...fields, ...more });
    expect(await trade({ code_verifier: 'x'.repeat(50) })).toMatchObject({ error: 'invalid_grant' });
    expect(await trade({ resource: 'https://other.example/mcp' })).toMatchObject({ error: 'invalid_target' });
    expect(await trade({ client_id: 'nobody' })).toMatchObject({ status: 401, error: 'invalid_client' });
    expect(await trade()).toMatchObject({ status: 200, token_type: 'Bearer' });
    expect(await trade()).toMatchObject({ error: 'invalid_grant' });

    const late = await allow(owner);
    await owner.api.call('DELETE /v1/tokens/{id}', { id: (await grantsOf(owner)).at(-1).id });
    expect(await trade(late)).toMatchObject({ status: 400, error: 'invalid_grant' });
  });

  test.each([
    ['Cla\u202Eude\r\n\0x', CALLBACK, { name: expect.stringMatching(/^Claude .?x$/), returnsTo: 'app.example' }],
    [undefined, 'http://127.0.0.1:9/back', { name: 'An unnamed app', returnsTo: '127.0.0.1:9', isLocal: true }],
    ['Editor', 'editor://claude.ai/back', { returnsTo: 'editor://claude.ai', isLocal: true }],
    ['Claude', 'https://cl\u0430ude.ai/back', { returnsTo: 'xn--clude-5ve.ai', isLocal: false }],
  ])('from %j is shown with where it really goes', async (client_name, redirect_uri, shown) => {
    const { client_id } = await register({ client_name, redirect_uris: [redirect_uri] });
    const { preview } = await ask(client_id, { redirect_uri });
    expect((await preview(await newOwner())).body).toMatchObject(shown);
  });
});

describe('a client', () => {
  const publish = (client_id, document) => {
    published.set(client_id, { client_id, grant_types: ['authorization_code', 'refresh_token'], ...document });
    return client_id;
  };

  test.each(['client_secret_post', 'client_secret_basic'])('may register for %s', async (method) => {
    const app = await connected(await newOwner(), { metadata: { token_endpoint_auth_method: method } });
    expect(await columnsWith(database.sql, app.saved.clientInformation.client_secret)).toEqual([]);
    expect(await refresh(app)).toMatchObject({ status: 401, error: 'invalid_client' });
  });

  test("may be a document like Claude's, with a grant type that is not offered", async () => {
    const clientMetadataUrl = publish('https://claude.example/oauth/mcp-oauth-client-metadata', {
      client_name: 'Claude',
      redirect_uris: [CALLBACK],
      grant_types: ['authorization_code', 'refresh_token', 'urn:ietf:params:oauth:grant-type:jwt-bearer'],
      token_endpoint_auth_method: 'none',
    });
    const owner = await newOwner();
    const app = await connected(owner, { provider: { clientMetadataUrl } });
    expect(await grantsOf(owner)).toMatchObject([{ name: 'Claude' }]);
    expect(await works((await refresh(app)).access_token)).toBe(true);
  });

  test("may be a document like Claude Code's, and return to any port of loopback", async () => {
    const clientMetadataUrl = publish('https://claude.example/oauth/claude-code-client-metadata', {
      client_name: 'Claude Code',
      redirect_uris: ['http://localhost/callback', 'http://127.0.0.1/callback'],
    });
    const owner = await newOwner();
    await connected(owner, { provider: { clientMetadataUrl }, redirectUrl: 'http://localhost:52163/callback' });
    expect(await grantsOf(owner)).toMatchObject([{ name: 'Claude Code', grantedTo: 'localhost:52163' }]);
  });

  test("may be a document like ChatGPT's, and prove itself with its published key", async () => {
    const { publicKey, privateKey } = await generateKeyPair('RS256');
    const jwks_uri = 'https://chatgpt.example/oauth/jwks.json';
    published.set(jwks_uri, { keys: [{ ...(await exportJWK(publicKey)), kid: 'one', alg: 'RS256' }] });
    const id = publish('https://chatgpt.example/oauth/client.json', {
      client_name: 'ChatGPT',
      redirect_uris: [CALLBACK],
      token_endpoint_auth_method: 'private_key_jwt',
      token_endpoint_auth_methods_supported: ['none', 'private_key_jwt'],
      token_endpoint_auth_signing_alg: 'RS256',
      jwks_uri,
    });
    const proofBy = async (key) => ({
      client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
      client_assertion: await new SignJWT({ iss: id, sub: id, aud: `${url}/oauth2/token`, jti: randomUUID() })
        .setProtectedHeader({ alg: 'RS256', kid: 'one' })
        .setIssuedAt()
        .setExpirationTime('1m')
        .sign(key),
    });
    const fields = await (await ask(id, { resource: `${url}/mcp` })).allow(await newOwner());
    const forged = await proofBy((await generateKeyPair('RS256')).privateKey);
    expect(await post('/oauth2/token', { ...fields, ...forged })).toMatchObject({ error: 'invalid_client' });
    const proof = await proofBy(privateKey);
    const { refresh_token } = await post('/oauth2/token', { ...fields, ...proof });
    const renew = (by) => post('/oauth2/token', { grant_type: 'refresh_token', client_id: id, refresh_token, ...by });
    expect(await renew(proof)).toMatchObject({ error: 'invalid_client' });
    expect(await works((await renew(await proofBy(privateKey))).access_token)).toBe(true);
  });

  test.each([
    [{ redirect_uris: ['javascript:alert(1)'] }, 'invalid_redirect_uri'],
    [{ redirect_uris: ['http://app.example/callback'] }, 'invalid_redirect_uri'],
    [{ redirect_uris: Array(11).fill(CALLBACK) }, 'invalid_client_metadata'],
    [{ client_name: 'x'.repeat(201) }, 'invalid_client_metadata'],
    [{ grant_types: ['client_credentials'] }, 'invalid_client_metadata'],
  ])('cannot register with %j', async (metadata, error) => {
    expect(await register(metadata)).toMatchObject({ status: 400, error });
  });

  test('registers at a bounded rate, and only so many are kept that have no grant', async () => {
    const from = { 'x-forwarded-for': '192.0.2.1' };
    const statuses = [];
    for (let count = 0; count < 61; count++) statuses.push((await register({ redirect_uris: 0 }, from)).status);
    expect(statuses).toEqual([...Array(60).fill(400), 429]);

    const app = await connected(await newOwner());
    onTestFinished(() => database.sql`delete from identity.oauth_clients where name = 'filler'`);
    await database.sql`insert into identity.oauth_clients (client_id, name, redirect_uris, created_at)
      select n, 'filler', '{}', now() + interval '1 s' from generate_series(2, ${MAX_UNUSED_CLIENTS + 9}::int) n`;
    await register();
    const [{ count }] = await database.sql`select count(*)::int from identity.oauth_clients
      where client_id not in (select client_id from identity.oauth_consents)`;
    expect(count).toBe(MAX_UNUSED_CLIENTS);
    expect(await works((await refresh(app)).access_token)).toBe(true);
  });
});
