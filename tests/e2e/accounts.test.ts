import { once } from 'node:events';
import { createServer } from 'node:http';
import { freePort } from '@farhand/db/embedded';
import { createEmulator } from 'emulate';
import Provider from 'oidc-provider';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Api } from '../support/api.ts';
import { startStack } from '../support/stack.ts';

const PASSWORD = 'a long enough password';
const issuer = createServer();
let stack;

/** Keeps cookies, as a browser does. */
function browser() {
  const jar = new Map();
  async function visit(url, init = {}) {
    const cookie = [...jar].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(url, { ...init, redirect: 'manual', headers: { cookie, ...init.headers } });
    for (const line of response.headers.getSetCookie()) jar.set(...line.match(/^([^=]+)=([^;]*)/).slice(1));
    return response;
  }
  async function call(method, path, body) {
    const response = await visit(stack.url + path, { method, body: body && JSON.stringify(body) });
    return { status: response.status, headers: response.headers, body: await response.json() };
  }
  return {
    visit,
    call,
    post: (path, body = {}) => call('POST', path, body),
    me: async () => (await call('GET', '/v1/me')).body,
  };
}

/** Goes through the provider's own login and consent forms, and returns where Farhand then sends the browser. */
async function singleSignOn(person, login, invitation) {
  let { url } = (await person.post('/v1/sign-in/oidc', { invitation })).body;
  while (!url.startsWith(stack.url) || url.includes('/callback/')) {
    let response = await person.visit(url);
    if (response.status === 200) {
      const prompt = (await response.text()).match(/name="prompt" value="(\w+)"/)[1];
      response = await person.visit(url, {
        method: 'POST',
        body: new URLSearchParams({ prompt, login, password: 'any' }),
      });
    }
    url = new URL(response.headers.get('location'), url).href;
  }
  return url;
}

const invite = async (role = 'member', api = stack.api) =>
  (await api.call('POST /v1/invitations', { body: { role } })).code;
const signUp = (person, name, invitation) =>
  person.post('/v1/sign-up', { email: `${name}@example.com`, name, password: PASSWORD, invitation });

beforeAll(async () => {
  stack = await startStack();
  await once(issuer.listen(0, '127.0.0.1'), 'listening');
  const address = `http://127.0.0.1:${issuer.address().port}`;
  const client = {
    client_id: 'farhand',
    client_secret: 'invented',
    redirect_uris: [`${stack.url}/v1/auth/callback/oidc`],
  };
  const provider = new Provider(address, {
    clients: [{ ...client, token_endpoint_auth_method: 'client_secret_post' }],
    claims: { email: ['email', 'email_verified'], profile: ['name'] },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: sub, email_verified: !sub.startsWith('doubted') }),
    }),
  });
  issuer.on('request', provider.callback());
  await stack.restartServer({
    FARHAND_OIDC_ISSUER: address,
    FARHAND_OIDC_CLIENT_ID: 'farhand',
    FARHAND_OIDC_CLIENT_SECRET: 'invented',
  });
});
afterAll(async () => {
  issuer.close().closeAllConnections();
  await stack?.close();
});

test('sign-up is by invitation, which works once and gives its role', async () => {
  const person = browser();
  expect((await signUp(person, 'first')).status).toBe(403);
  const code = await invite('viewer');
  expect((await person.post('/v1/invitations/preview', { code })).body).toEqual({ orgName: 'org1', role: 'viewer' });
  expect((await signUp(person, 'first', code)).status).toBe(200);
  expect(await person.me()).toMatchObject({ org: { name: 'org1' }, role: 'viewer', hasPassword: true });
  expect((await signUp(browser(), 'second', code)).status).toBe(404);
  expect((await signUp(browser(), 'FIRST', await invite())).status).toBe(409);
  const { user } = await person.me();
  expect(await stack.api.list('GET /v1/audit', { query: { action: 'sign_in', actorId: user.id } })).toMatchObject([
    { actor: { name: 'first' }, detail: { method: 'password' } },
  ]);
});

test("a person can be in several orgs, and one org's token never reaches another", async () => {
  const person = browser();
  await signUp(browser(), 'several', await invite('viewer'));
  await person.post('/v1/sign-in', { email: ' Several@Example.com ', password: PASSWORD });
  const { token, id } = (await person.post('/v1/tokens', { name: 'org1 only' })).body;
  const other = await stack.addOrg();
  await person.post('/v1/invitations/accept', { code: await invite('admin', other.api) });
  expect(await person.me()).toMatchObject({ org: { id: other.orgId }, role: 'admin' });

  const linked = browser();
  await linked.post('/v1/sign-in', await new Api(stack.url, token).call('POST /v1/sign-in-links'));
  expect((await linked.post(`/v1/orgs/${other.orgId}/enter`)).status).toBe(403);
  expect((await linked.me()).org.name).toBe('org1');

  await person.post(`/v1/orgs/${stack.org.orgId}/enter`);
  await person.call('DELETE', `/v1/tokens/${id}`);
  expect((await linked.me()).error.code).toBe('unauthorized');
});

test('the operator resets a password, which signs its browsers out', async () => {
  const [old, fresh] = [browser(), browser()];
  await signUp(old, 'forgetful', await invite());
  const link = JSON.parse(
    (await stack.serverCli(['admin', 'reset-password', 'Forgetful@example.com', '--json'])).stdout,
  );
  expect((await old.me()).error.code).toBe('unauthorized');
  await fresh.post('/v1/sign-in', { code: link.code });
  expect((await fresh.call('PUT', '/v1/me/password', { password: 'another long password' })).status).toBe(200);
  expect((await fresh.call('PUT', '/v1/me/password', { password: PASSWORD, current: 'a guess' })).status).toBe(403);
  const signIn = async (password) =>
    (await old.post('/v1/sign-in', { email: 'forgetful@example.com', password })).status;
  expect([await signIn(PASSWORD), await signIn('another long password')]).toEqual([401, 200]);
});

test('a new password, and a reset, end the sign-in links that were made before', async () => {
  const person = browser();
  await signUp(person, 'careful', await invite());
  const changes = [
    () => person.call('PUT', '/v1/me/password', { password: 'another long password', current: PASSWORD }),
    () => stack.serverCli(['admin', 'reset-password', 'careful@example.com']),
  ];
  for (const change of changes) {
    const { code } = (await person.post('/v1/sign-in-links')).body;
    await change();
    expect((await browser().post('/v1/sign-in', { code })).status).toBe(401);
  }
});

test('ten failed sign-ins in a minute stop that account alone', async () => {
  for (const name of ['guessed', 'spared']) await signUp(browser(), name, await invite());
  const guess = (email, password) => browser().post('/v1/sign-in', { email, password });
  const answers = await Promise.all(Array.from({ length: 12 }, () => guess('guessed@example.com', 'wrong')));
  expect(answers.map(({ status }) => status).sort()).toEqual([...Array(10).fill(401), 429, 429]);
  expect(Number((await guess('guessed@example.com', PASSWORD)).headers.get('retry-after'))).toBeGreaterThan(0);
  expect((await guess('spared@example.com', PASSWORD)).status).toBe(200);
});

test('single sign-on admits a known address or an invitation, and nobody else', async () => {
  const [stranger, known, invited] = [browser(), browser(), browser()];
  expect(await singleSignOn(stranger, 'stranger@example.com')).toContain('/sign-in?error=');
  expect((await stranger.me()).error.code).toBe('unauthorized');

  expect(await singleSignOn(known, 'owner@org1.example')).toBe(`${stack.url}/`);
  expect((await known.me()).user.id).toBe(stack.org.userId);

  await singleSignOn(invited, 'new@example.com', await invite('admin'));
  expect(await invited.me()).toMatchObject({ user: { name: 'new' }, org: { name: 'org1' }, role: 'admin' });
});

test('a provider that does not say whether an address is verified is believed only if the operator says so', async () => {
  await Promise.all(['entra', 'doubted'].map((name) => stack.addMember(name)));
  await signUp(browser(), 'squatter', await invite());
  const users = ['entra@org1.example', 'squatter@example.com'].map((email) => ({ email, tenant_id: 'corp' }));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const entra = await createEmulator({ service: 'microsoft', port, baseUrl: url, seed: { microsoft: { users } } });
  onTestFinished(() => entra.close());
  async function signInAs(email) {
    const person = browser();
    const asked = new URL((await person.post('/v1/sign-in/oidc')).body.url).searchParams;
    const body = new URLSearchParams([...asked, ['email', email]]);
    const chosen = await person.visit(`${url}/oauth2/v2.0/authorize/callback`, { method: 'POST', body });
    const back = await person.visit(chosen.headers.get('location'));
    return (await person.me()).user?.email ?? new URL(back.headers.get('location')).searchParams.get('error');
  }

  await stack.restartServerForTest({ ...stack.serverEnv, FARHAND_OIDC_TRUST_EMAILS: 'True' });
  expect(await singleSignOn(browser(), 'doubted@org1.example')).toContain('error=account_not_linked');
  const FARHAND_OIDC_ISSUER = `${url}/corp/v2.0`;
  await stack.restartServer({ FARHAND_OIDC_ISSUER, FARHAND_OIDC_TRUST_EMAILS: undefined });
  expect(await signInAs('entra@org1.example')).toBe('account_not_linked');
  await stack.restartServer({ FARHAND_OIDC_ISSUER, FARHAND_OIDC_TRUST_EMAILS: 'true' });
  expect(await signInAs('entra@org1.example')).toBe('entra@org1.example');
  // Whoever typed an address at sign-up has not shown that it is theirs.
  expect(await signInAs('squatter@example.com')).toBe('account_not_linked');
});

test('a token cannot become a password that outlasts it, or one that goes round single sign-on', async () => {
  async function setPasswordWith(token) {
    const linked = browser();
    await linked.post('/v1/sign-in', await new Api(stack.url, token).call('POST /v1/sign-in-links'));
    return (await linked.call('PUT', '/v1/me/password', { password: PASSWORD })).status;
  }
  const [plain, federated] = await Promise.all([stack.addMember('plain'), stack.addMember('federated')]);
  const brief = await plain.api.call('POST /v1/tokens', { body: { name: 'brief', expiresInDays: 1 } });
  await singleSignOn(browser(), 'federated@org1.example');
  expect([await setPasswordWith(brief.token), await setPasswordWith(federated.token)]).toEqual([403, 403]);
  expect(await setPasswordWith(plain.token)).toBe(200);
});

test("a terminal's login gets its token once, after its code is confirmed", async () => {
  const nobody = new Api(stack.url);
  const { deviceCode, userCode } = (await nobody.post('/v1/device-logins', { name: 'laptop' })).body;
  const collect = () => nobody.post('/v1/device-logins/token', { deviceCode });
  expect(
    await stack.api.call('POST /v1/device-logins/confirm', { body: { userCode: ` ${userCode.toLowerCase()} ` } }),
  ).toEqual({ name: 'laptop' });
  expect((await collect()).body).toEqual({ token: null });
  await stack.api.call('POST /v1/device-logins/confirm', { body: { userCode, approve: true } });
  expect((await new Api(stack.url, (await collect()).body.token).call('GET /v1/me')).user.id).toBe(stack.org.userId);
  expect((await collect()).status).toBe(401);
});

test('the operator can open sign-up, and close it', async () => {
  await stack.restartServerForTest({ FARHAND_SIGN_UP: 'open' });
  const person = browser();
  await signUp(person, 'walkin');
  expect(await person.me()).toMatchObject({ org: { name: "walkin's org" }, role: 'owner' });

  await stack.restartServer({ FARHAND_SIGN_UP: 'closed' });
  expect((await signUp(browser(), 'late', await invite())).status).toBe(403);
});
