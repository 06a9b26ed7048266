import { createHash, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROUTES, splitRoute } from '@farhand/protocol';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { Api } from '../support/api.ts';
import { openChat } from '../support/chat.ts';
import { startSlack } from '../support/slack.ts';
import { startStack } from '../support/stack.ts';
import { inputFor } from '../support/tool-input.ts';
import { ruleOf } from './access-rules.ts';
import { COMMENT_INPUT } from './access-rules-comments.ts';
import { PICTURE_QUERY } from './access-rules-pictures.ts';
import { PULL_REQUEST_INPUT } from './access-rules-pull-requests.ts';
import { REVIEW_INPUT } from './access-rules-review.ts';
import { SCHEDULE_INPUT } from './access-rules-schedules.ts';

const SECRET = 'first-org-only';
const ALLOWED = 'allowed';
const table = Object.entries(ROUTES).map(([name, spec]) => {
  const { method, path } = splitRoute(name);
  return { ...spec, method: method.toLowerCase(), path, open: spec.auth === 'none', name, rule: ruleOf.get(name) };
});
const guarded = table.filter(({ open }) => !open);
const CASES = ['owner', 'admin', 'member', 'viewer'].flatMap((role) =>
  ['nothing', 'sessions view', 'sessions drive', 'repos view', 'repos drive'].map((share) => [role, share]),
);

let slack;
let stack;
let ids;
let teammate;
let spares;

beforeAll(async () => {
  slack = await startSlack();
  stack = await startStack({ serverEnv: slack.env, repos: [{ name: SECRET }] });
  const { api, org, sql } = stack;
  const chat = await openChat(api);
  const { sessionId, message } = await chat.run(`/send echo ${SECRET}`);
  teammate = await stack.addMember('teammate');
  ids = {
    ...Object.fromEntries(['conversations', 'approvals', 'runs', 'asks', 'turns'].map((kind) => [kind, randomUUID()])),
    sessions: sessionId,
    clones: randomUUID(),
    comments: randomUUID(),
    schedules: randomUUID(),
    webhooks: randomUUID(),
    deliveries: randomUUID(),
    messages: message.id,
    chats: chat.id,
    bots: (await api.call('POST /v1/bots', { body: slack.tokens })).id,
    runners: stack.machine.runnerId,
    repos: stack.repo.id,
    orgs: org.orgId,
    shares: teammate.userId,
    members: (await stack.addMember('bystander')).userId,
    tokens: (await api.list('GET /v1/tokens'))[0].id,
    invitations: (await api.call('POST /v1/invitations', { body: {} })).id,
  };
  await sql`insert into runs (id, org_id, owner_id, owner_name, session_id, title, state, reason, max_steps, prompt, deadline_at)
    values (${ids.runs}, ${org.orgId}, ${org.userId}, '', ${sessionId}, ${SECRET}, 'done', '', 1, '', now())`;
  await sql`insert into asks (id, org_id, session_id, kind, title, detail)
    values (${ids.asks}, ${org.orgId}, ${sessionId}, 'permission', ${SECRET}, '{}')`;
  await sql`insert into webhooks (id, org_id, owner_id, host, sealed, events)
    values (${ids.webhooks}, ${org.orgId}, ${org.userId}, ${SECRET}, '', '{}')`;
  await sql`insert into outbox (id, org_id, channel, webhook_id, key, content, state, due_at)
    values (${ids.deliveries}, ${org.orgId}, 'webhook', ${ids.webhooks}, '', '{}', 'sent', now())`;
  await sql`insert into schedules (id, org_id, owner_id, owner_name, repo_id, cron, time_zone, objective, engine, worktree, max_steps, max_minutes)
    values (${ids.schedules}, ${org.orgId}, ${org.userId}, '', ${ids.repos}, '0 0 1 1 *', 'UTC', ${SECRET}, 'claude', true, 1, 1)`;
  await sql`insert into turns (id, org_id, session_id, start_seq, started_at)
    values (${ids.turns}, ${org.orgId}, ${sessionId}, 1, now())`;
  // A token for each case, since each has a rate limit of its own.
  spares = await Promise.all(
    [...CASES, ...CASES].map(
      async () => (await teammate.api.call('POST /v1/tokens', { body: { name: 'spare' } })).token,
    ),
  );
});
afterEach(() => {
  // No secret is logged, whatever was asked.
  expect(stack.server.stdout + stack.server.stderr + stack.machine.logs()).not.toMatch(
    /fh[rs]?_[\w-]{20}|eyJ|xoxb-|xapp-/,
  );
});
afterAll(async () => {
  await stack?.close();
  await slack.close();
});

const input = () => ({
  ...PULL_REQUEST_INPUT,
  ...REVIEW_INPUT,
  ...COMMENT_INPUT,
  ...SCHEDULE_INPUT,
  ...{ id: randomUUID(), text: 'true', name: 'x', decision: 'allow', objective: 'x', access: 'drive', role: 'member' },
  worktrees: [],
  query: 'x',
  ...{ runId: ids.runs, repoId: ids.repos, repo: ids.repos, session: ids.sessions },
});

/** Calls a route with the first owner's ids, in its path and in every field that could take one. */
async function call(api, { method, path }) {
  const url = path.replace(/(\w+)\/{\w+}/g, (_, kind) => `${kind}/${ids[kind]}`);
  const last = path.split('/').at(-1);
  // An answer and a tool refuse fields that they do not take, and a preview's `path` is no file's.
  const body =
    {
      answer: { decision: 'allow' },
      previews: { port: 1 },
      bots: slack.tokens,
      fork: { engine: 'none' },
      repos: { path: 'x' },
      clones: { url: 'x' },
    }[last] ?? (path.includes('/tools/') ? inputFor(last, input()) : input());
  const query = path.endsWith('/forward') ? '?port=1' : path.includes('/pictures/') ? PICTURE_QUERY : '';
  const response = await api.fetch(url + query, {
    method: method.toUpperCase(),
    body: method === 'get' ? undefined : JSON.stringify(body),
  });
  // There are more routes than one token may call in a second.
  if (response.status === 429) return sleep(100).then(() => call(api, { method, path }));
  const isStream = response.headers.get('content-type')?.includes('event-stream');
  return { status: response.status, text: isStream ? String(await response.body.cancel()) : await response.text() };
}

/** Gives the teammate this role and this one share, and returns what they should then be able to do. */
async function become(role, share) {
  const [thing, access] = share.split(' ');
  await stack.api.call('PATCH /v1/members/{id}', { id: teammate.userId, body: { role } });
  for (const kind of ['sessions', 'repos']) {
    const path = `/v1/${kind}/${ids[kind]}/shares/${teammate.userId}`;
    expect((await (kind === thing ? stack.api.put(path, { access }) : stack.api.delete(path))).status).toBe(200);
  }
  const drives = access === 'drive' && role !== 'viewer';
  return { api: new Api(stack.url, spares.pop()), sees: access !== undefined, seesRepo: thing === 'repos', drives };
}

test('every route has a rule, and only those meant to be open are', () => {
  expect(table.map(({ name }) => name).sort()).toEqual([...ruleOf.keys()].sort());
  for (const { name, open, rule } of table) expect(open, name).toBe(rule === 'open');
});

test('every other route refuses nobody, a wrong token and a revoked one', async () => {
  const revoked = await stack.api.call('POST /v1/tokens', { body: { name: 'revoked' } });
  await stack.api.call('DELETE /v1/tokens/{id}', { id: revoked.id });
  for (const token of [undefined, 'fh_wrong', revoked.token]) {
    const api = new Api(stack.url, token);
    await expect(api.terminal(ids.sessions)).rejects.toThrow('401');
    for (const route of guarded) expect((await call(api, route)).status, route.name).toBe(401);
  }
});

test('another org sees and changes nothing, through any route', async () => {
  const { api } = await stack.addOrg();
  await expect.poll(() => stack.api.list('GET /v1/sessions/{id}/messages', { id: ids.sessions })).toEqual([]);
  const before = await stack.api.events(ids.sessions);
  await expect(api.terminal(ids.sessions)).rejects.toThrow('404');
  for (const route of guarded.filter(({ rule }) => rule !== 'org-owner')) {
    const { status, text } = await call(api, route);
    if (route.path.includes('{') && route.rule !== 'member') expect(status, route.name).toBe(404);
    expect(status, route.name).toBeLessThan(500);
    for (const fact of [SECRET, ids.sessions, ids.chats, ids.runners, ids.members, ids.bots]) {
      if (status < 300 && route.rule !== 'tool') expect(text, route.name).not.toContain(fact);
    }
    expect(text, route.name).not.toContain(SECRET);
  }
  expect(await stack.api.events(ids.sessions)).toEqual(before);
});

const FOR_DRIVERS =
  'end_session interrupt read_file list_previews commit push open_pull_request undo pause_work resume_work'.split(' ');

test.each(CASES)('the tools, over HTTP and MCP, for a teammate who is %s and was shared %s', async (role, share) => {
  const { api, sees, drives } = await become(role, share);
  async function overMcp(name) {
    const body = JSON.stringify({
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name, arguments: inputFor(name, input()) },
    });
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    const text = await (await api.fetch('/mcp', { method: 'POST', headers, body })).text();
    return JSON.parse(text.slice(text.indexOf('{'))).result.structuredContent;
  }
  const refusal = sees ? 'forbidden' : 'not_found';
  const expected = {
    ...Object.fromEntries(
      ['read_terminal', 'read_timeline', 'check_work'].map((name) => [name, sees ? undefined : refusal]),
    ),
    send_to_cli: drives ? undefined : refusal,
    stop_work: drives ? undefined : refusal,
    start_work: drives ? 'unsupported_engine' : refusal,
    wait_for_turn: sees ? 'unsupported_engine' : refusal,
    ...(!sees && { read_diff: refusal, resume_session: refusal }),
    ...Object.fromEntries(drives ? [] : FOR_DRIVERS.map((name) => [name, refusal])),
  };
  for (const [name, code] of Object.entries(expected)) {
    const results = await Promise.all([api.tool(name, inputFor(name, input())), overMcp(name)]);
    expect(
      results.map((result) => result.code),
      name,
    ).toEqual([code, code]);
  }
  if (!(drives && share.startsWith('repos'))) {
    const { code } = await api.tool('start_session', { beside: ids.sessions });
    expect(code).toBe(refusal);
  }
  for (const name of ['list_repos', 'list_sessions'])
    expect((await api.tool(name)).text.includes(SECRET), name).toBe(sees);
});

// With the runner away, a call that is allowed is answered with 409 and ends nothing.
describe('with the runner offline', () => {
  beforeAll(async () => {
    await stack.stopRunner();
    await stack.machine.waitUntil('offline');
  });
  afterAll(() => stack.startRunner());

  test.each(CASES)('every route, for a teammate who is %s and was shared %s', async (role, share) => {
    const { api, sees, seesRepo, drives } = await become(role, share);
    const isAdmin = role === 'owner' || role === 'admin';
    const unless = (may, visible) => (may ? ALLOWED : visible ? 403 : 404);
    const verdicts = {
      admin: unless(isAdmin, true),
      'org-owner': unless(role === 'owner', true),
      'admin-or-own': unless(isAdmin, sees),
      'own-machine': unless(false, sees),
      see: unless(sees, false),
      drive: unless(drives, sees),
      own: unless(false, sees),
      'drive-repo': unless(drives && seesRepo, seesRepo),
      'drive-both': unless(drives && seesRepo, sees),
      'own-repo': unless(false, seesRepo),
      private: 404,
    };
    for (const route of guarded.filter(({ rule }) => rule !== 'tool')) {
      const verdict = verdicts[route.rule];
      // What would really remove something is tested where it is used.
      if (verdict === ALLOWED && route.method === 'delete') continue;
      const { status, text } = await call(api, route);
      expect(status, route.name).toBeLessThan(429);
      if (verdict) expect([401, 403, 404].includes(status) ? status : ALLOWED, route.name).toBe(verdict);
      // The audit log names the repo of a launch, and never what was typed there.
      if (!sees) expect(text, route.name).not.toContain(route.rule === 'admin' ? `echo ${SECRET}` : SECRET);
    }
  });

  test("a read-only token changes nothing, even its owner's own", async () => {
    const api = new Api(
      stack.url,
      (await stack.api.call('POST /v1/tokens', { body: { name: 'ro', readOnly: true } })).token,
    );
    for (const route of guarded.filter(({ method, rule }) => method !== 'get' && rule !== 'tool' && rule !== 'see')) {
      expect((await call(api, route)).status, route.name).toBe(403);
    }
    expect((await api.call('GET /v1/sessions/{id}', { id: ids.sessions })).access).toBe('view');
    expect((await api.tool('end_session', { session: ids.sessions })).code).toBe('forbidden');
  });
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

test('tokens are stored hashed', async () => {
  const { token } = stack.org;
  const stored = (await stack.sql`select hash from identity.api_tokens`).map((row) => row.hash);
  expect(stored).toContain(createHash('sha256').update(token).digest('hex'));
});
