import { createHash, randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { routes } from '../../apps/api/src/http/routes.ts';
import { Api } from '../support/api.ts';
import { openChat } from '../support/chat.ts';
import { startStack } from '../support/stack.ts';

const SECRET = 'first-org-only';
let stack;
let ids;
const outsiders = {};
const guarded = routes.filter((route) => !route.open).map((route) => route.spec);

beforeAll(async () => {
  stack = await startStack({ repos: [{ name: SECRET }] });
  const chat = await openChat(stack.api);
  const { sessionId, message } = await chat.run(`/send echo ${SECRET}`);
  ids = {
    sessions: sessionId,
    messages: message.id,
    chats: chat.id,
    runners: stack.machine.runnerId,
    repos: stack.repo.id,
    conversations: randomUUID(),
    approvals: randomUUID(),
    runs: randomUUID(),
    asks: randomUUID(),
  };
  await stack.sql`insert into runs (id, org_id, owner_id, session_id, title, state, reason, max_steps, prompt, deadline_at)
    values (${ids.runs}, ${stack.org.orgId}, ${stack.org.userId}, ${sessionId}, ${SECRET}, 'done', '', 1, '', now())`;
  await stack.sql`insert into asks (id, org_id, session_id, kind, title, detail)
    values (${ids.asks}, ${stack.org.orgId}, ${sessionId}, 'permission', ${SECRET}, '{}')`;

  outsiders['another org'] = (await stack.addOrg()).api;
  const teammate = await stack.addOrg();
  await stack.sql`update identity.members set org_id = ${stack.org.orgId}, role = 'admin' where user_id = ${teammate.userId}`;
  outsiders['a teammate'] = teammate.api;
});
afterAll(() => stack?.close());

/** Calls a route with the first org's ids, in its path and in every field that could take one. */
function call(api, { method, path }) {
  const url = path.replace(/(\w+)\/{\w+}/g, (_, kind) => `${kind}/${ids[kind]}`);
  const body = {
    id: randomUUID(),
    text: 'echo hello',
    name: 'x',
    decision: 'allow',
    objective: 'x',
    runId: ids.runs,
    repoId: ids.repos,
    repo: ids.repos,
    session: ids.sessions,
  };
  return api.request(method.toUpperCase(), url, method === 'get' ? undefined : body);
}

test('only these routes are open', () => {
  expect(routes.filter((route) => route.open).map((route) => route.spec.path)).toEqual([
    '/healthz',
    '/readyz',
    '/v1/openapi.json',
    '/v1/sign-in',
    '/v1/link/token',
    '/v1/link',
  ]);
});

test.each([undefined, 'fh_wrong'])('every other route refuses the token %s', async (token) => {
  const api = new Api(stack.url, token);
  for (const spec of guarded) {
    expect(await call(api, spec), spec.path).toMatchObject({ status: 401, body: { error: { code: 'unauthorized' } } });
  }
  await expect(api.terminal(ids.sessions)).rejects.toThrow('401');
});

test.each(['another org', 'a teammate'])('%s sees and changes nothing, through any route', async (who) => {
  const before = await stack.api.events(ids.sessions);
  for (const spec of guarded) {
    const { status, body } = await call(outsiders[who], spec);
    if (spec.path.includes('{')) expect(status, spec.path).toBe(404);
    expect(status, spec.path).toBeLessThan(500);
    expect(JSON.stringify(body), spec.path).not.toContain(SECRET);
    if (body.items) for (const id of Object.values(ids)) expect(JSON.stringify(body), spec.path).not.toContain(id);
  }
  await expect(outsiders[who].terminal(ids.sessions)).rejects.toThrow('404');
  expect(await stack.api.events(ids.sessions)).toEqual(before);
  expect(await stack.api.list('/v1/sessions')).toMatchObject([{ id: ids.sessions, state: 'live' }]);
});

test('requests are served by the restricted roles, though the URL names a superuser', async () => {
  await stack.sql`revoke select on repos from farhand_tenant`;
  const { status } = await stack.api.get('/v1/repos');
  await stack.sql`grant select on repos to farhand_tenant`;
  expect(status).toBe(500);
});

test("the link takes only a link token, which takes the runner's own secret", async () => {
  expect((await stack.api.get('/v1/link')).status).toBe(401);
  expect((await stack.api.post('/v1/link/token', { runnerId: ids.runners, secret: 'fhr_wrong' })).status).toBe(401);
});

test('tokens are stored hashed, and no secret is logged', async () => {
  const { token } = stack.org;
  const stored = (await stack.sql`select hash from identity.api_tokens`).map((row) => row.hash);
  expect(stored).toContain(createHash('sha256').update(token).digest('hex'));
  expect(stack.server.stdout + stack.server.stderr + stack.machine.logs()).not.toMatch(/fh[rs]?_[\w-]{20}|eyJ/);
});
