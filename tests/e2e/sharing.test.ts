import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Api } from '../support/api.ts';
import { openChat } from '../support/chat.ts';
import { startStack } from '../support/stack.ts';

let stack;
let api;
let mate;

beforeAll(async () => {
  stack = await startStack();
  api = stack.api;
  mate = await stack.addMember('mate');
});
afterAll(() => stack?.close());

const share = (kind, id, access, who = mate) => api.put(`/v1/${kind}/${id}/shares/${who.userId}`, { access });
const screen = async (id) => (await api.get(`/v1/sessions/${id}/screen`)).body.text;
const lines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** A terminal and a stream. `closed` settles with the terminal's close code once both have ended. */
async function attach(client, id) {
  const terminal = await client.terminal(id);
  const stream = (await client.fetch(`/v1/sessions/${id}/events/stream`)).text();
  return { terminal, closed: () => Promise.all([terminal.closed, stream]).then(([code]) => code) };
}

test('a share to view shows the terminal and takes no key, and both people are shown watching', async () => {
  const { id } = await api.startSession(stack.repo.id);
  await share('sessions', id, 'view');
  const [theirs, ours] = [await mate.api.terminal(id), await api.terminal(id)];
  theirs.send({ type: 'resize', cols: 20, rows: 5, claim: true });
  theirs.type('echo intruder\r');
  // Answered in order, so the keys above have been dealt with by then.
  await new Promise((resolve) => theirs.socket.once('pong', resolve).ping());
  ours.type('stty size\r');
  await expect.poll(theirs.screen).toContain('32 120');
  expect(theirs.screen()).not.toContain('intruder');
  expect((await api.list(`/v1/sessions/${id}/watchers`)).map(({ name }) => name).sort()).toEqual(['mate', 'owner']);
  await Promise.all([theirs.close(), ours.close(), api.delete(`/v1/sessions/${id}`)]);
  expect((await api.get(`/v1/sessions/${id}`)).status).toBe(404);
  expect(await stack.sql`select from events where timeline_id = ${id}`).toHaveLength(0);
});

test("a viewer's read launches nothing, and a teammate's launch tells the owner and stays the owner's", async () => {
  const repo = await stack.addRepo({ name: 'shared' });
  await share('repos', repo.id, 'view');
  expect(await mate.api.tool('read_terminal', { repo: 'shared' })).toMatchObject({ ok: false, code: 'forbidden' });
  expect(await api.list(`/v1/sessions?repoId=${repo.id}`)).toEqual([]);

  await share('repos', repo.id, 'drive');
  const { sessionId } = await mate.api.tool('send_to_cli', { repo: 'shared', text: 'echo hello' });
  const sender = { id: mate.userId, name: 'mate' };
  expect((await api.get(`/v1/sessions/${sessionId}`)).body).toMatchObject({
    ownerId: stack.org.userId,
    startedBy: sender,
  });
  const data = (await api.events(sessionId)).map((event) => event.data);
  expect(data).toContainEqual(expect.objectContaining({ code: 'started_by_teammate' }));
  expect(data).toContainEqual({ text: 'echo hello', messageId: expect.any(String), sender });

  await api.delete(`/v1/repos/${repo.id}/shares/${mate.userId}`);
  expect(await mate.api.list('/v1/sessions')).toEqual([]);
});

test('taking back a share closes its streams, and returns what its holder had queued', async () => {
  const { id } = await api.startSession(stack.repo.id);
  await share('sessions', id, 'drive');
  const { terminal, closed } = await attach(mate.api, id);
  terminal.type('echo half');
  await expect.poll(() => screen(id)).toContain('echo half');
  await expect.poll(async () => (await api.get(`/v1/sessions/${id}`)).body.hold).toBe('draft');
  const message = { id: randomUUID(), text: 'echo later' };
  await mate.api.post(`/v1/sessions/${id}/messages`, message);

  await api.delete(`/v1/sessions/${id}/shares/${mate.userId}`);
  await expect.poll(() => terminal.socket.readyState, { timeout: 5000 }).toBeGreaterThan(1);
  expect(await closed()).toBe(4403);
  expect((await api.get(`/v1/sessions/${id}/messages/${message.id}`)).body.state).toBe('returned');
});

test('a chat does not stay with a session whose share was taken back during a read', async () => {
  const [{ id }, chat] = [await api.startSession(stack.repo.id), await openChat(mate.api)];
  await share('sessions', id, 'view');
  const messageId = await stack.sql.begin(async (sql) => {
    await sql`select from sessions where id = ${id} for no key update`;
    const posted = await chat.post(`/use ${id}`);
    await stack.untilBlocked('%from "sessions" where id = $1 for no key update');
    await api.delete(`/v1/sessions/${id}/shares/${mate.userId}`);
    return posted;
  });
  await chat.turn(messageId);
  expect((await mate.api.get(`/v1/chats/${chat.id}`)).body.sessionId).toBeNull();
  await mate.api.delete(`/v1/chats/${chat.id}`);
});

test('so does revoking a token, its expiry, and removing a member, whose machine is revoked too', async () => {
  const { id } = await api.startSession(stack.repo.id);
  const tokenFor = async (settings) => (await api.post('/v1/tokens', { name: 'brief', ...settings })).body;
  const [revoked, expiring] = [await tokenFor(), await tokenFor({ expiresInDays: 5 / 86_400 })];
  const [first, second] = await Promise.all(
    [revoked, expiring].map(({ token }) => attach(new Api(stack.url, token), id)),
  );
  await api.delete(`/v1/tokens/${revoked.id}`);
  await expect.poll(() => first.terminal.socket.readyState, { timeout: 5000 }).toBeGreaterThan(1);

  const leaver = await stack.addMember('leaver');
  const machine = await stack.addMachine({ org: leaver });
  await share('sessions', id, 'view', leaver);
  const third = await attach(leaver.api, id);
  await api.delete(`/v1/members/${leaver.userId}`);
  await expect.poll(() => third.terminal.socket.readyState, { timeout: 5000 }).toBeGreaterThan(1);

  expect(await Promise.all([first, second, third].map(({ closed }) => closed()))).toEqual([4403, 4403, 4403]);
  expect((await machine.runner.exited).stderr).toContain('revoked');
});

test('the audit log has each kind of deed, filters, exports, and cannot be changed', async () => {
  const all = await api.list('/v1/audit?limit=7');
  const kinds = [
    'runner.paired',
    'session.launched',
    'message.sent',
    'terminal.controlled',
    'share.granted',
    'share.revoked',
  ];
  expect(all.map(({ action }) => action)).toEqual(
    expect.arrayContaining([...kinds, 'member.removed', 'session.deleted']),
  );
  const sent = await api.list(`/v1/audit?action=message.sent&actorId=${mate.userId}`);
  expect(sent.map(({ actor }) => actor.name)).toEqual(['mate', 'mate']);
  expect(lines(await (await api.fetch('/v1/audit/export')).text())).toEqual(all);
  for (const statement of ['delete from audit_log', "update audit_log set action = 'x'"]) {
    await expect(stack.sql.begin((sql) => sql.unsafe(`set local role farhand_tenant; ${statement}`))).rejects.toThrow(
      'permission denied',
    );
  }
});

test('an export that is under way breaks off when its token is revoked', async () => {
  await stack.sql`insert into audit_log (org_id, action, detail)
    select ${stack.org.orgId}, 'org.changed', jsonb_build_object('filler', repeat('x', 10000)) from generate_series(1, 5000)`;
  const { id, token } = (await api.post('/v1/tokens', { name: 'exporter' })).body;
  const download = await new Api(stack.url, token).fetch('/v1/org/export');
  await api.delete(`/v1/tokens/${id}`);
  // A download is judged again each second.
  await sleep(1000);
  const outcome = await download.text().then(
    () => 'whole',
    () => 'broken',
  );
  await stack.sql`delete from audit_log where detail ? 'filler'`;
  expect(outcome).toBe('broken');
});

test('an org keeps an owner, and only an owner makes one', async () => {
  expect((await api.patch(`/v1/members/${stack.org.userId}`, { role: 'admin' })).status).toBe(409);
  await api.patch(`/v1/members/${mate.userId}`, { role: 'admin' });
  expect((await mate.api.patch(`/v1/members/${mate.userId}`, { role: 'owner' })).status).toBe(403);
  expect((await mate.api.post('/v1/invitations', { role: 'owner' })).status).toBe(403);
  expect((await mate.api.delete(`/v1/members/${stack.org.userId}`)).status).toBe(403);
});

test('a quota and the rate limit are answered with 429 and Retry-After', async () => {
  await stack.serverCli(['admin', 'quota', stack.org.orgId, '--live-sessions', '1']);
  const refused = await api.post('/v1/sessions', { repoId: stack.repo.id });
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '60']);
  expect(refused.body.error.message).toContain('quota of 1 live sessions');

  const flooder = new Api(stack.url, 'fh_flood');
  const burst = () => Promise.all(Array.from({ length: 300 }, () => flooder.fetch('/v1/me')));
  await expect
    .poll(async () => (await burst()).some(({ status, headers }) => status === 429 && headers.has('retry-after')))
    .toBe(true);
  expect((await mate.api.get('/v1/me')).status).toBe(200);
});

test("an admin's export leaves out what was not shared, the operator's has it, and deleting the org leaves nothing", async () => {
  const kindsIn = (text) => new Set(lines(text).map(({ record }) => record));
  expect(kindsIn(await (await mate.api.fetch('/v1/org/export')).text())).toEqual(new Set(['org', 'member', 'audit']));
  expect(await (await api.fetch('/v1/org/export')).text()).toContain('echo hello');
  expect(kindsIn((await stack.serverCli(['admin', 'export-org', stack.org.orgId])).stdout)).toContain('event');

  expect((await api.request('DELETE', '/v1/org', { name: 'wrong' })).status).toBe(400);
  expect((await api.request('DELETE', '/v1/org', { name: 'org1' })).status).toBe(200);
  expect((await api.get('/v1/me')).status).toBe(401);
  for (const { tablename } of await stack.sql`select tablename from pg_tables where schemaname = 'public'`) {
    expect(await stack.sql`select from ${stack.sql(tablename)}`, tablename).toHaveLength(0);
  }
});
