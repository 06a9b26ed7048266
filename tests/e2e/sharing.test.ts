import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Api } from '../support/api.ts';
import { openChat } from '../support/chat.ts';
import { NO_ACCESS_RECHECK } from '../support/clock.ts';
import { addScriptedRunner } from '../support/scripted-runner.ts';
import { SESSION_LOCK, startStack } from '../support/stack.ts';
import { story } from '../support/story.ts';

let stack;
let api;
let mate;

beforeAll(async () => {
  stack = await startStack({ serverEnv: NO_ACCESS_RECHECK });
  api = stack.api;
  mate = await stack.addMember('mate');
});
afterAll(() => stack?.close());

const share = (kind, id, access, who = mate) => api.put(`/v1/${kind}/${id}/shares/${who.userId}`, { access });
const screen = async (id) => (await api.call('GET /v1/sessions/{id}/screen', { id })).text;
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
  expect((await api.list('GET /v1/sessions/{id}/watchers', { id })).map(({ name }) => name).sort()).toEqual([
    'mate',
    'owner',
  ]);
  await Promise.all([theirs.close(), ours.close(), api.delete(`/v1/sessions/${id}`)]);
  expect((await api.get(`/v1/sessions/${id}`)).status).toBe(404);
  expect(await stack.sql`select from events where timeline_id = ${id}`).toHaveLength(0);
});

test("a viewer's read launches nothing, and a teammate's launch tells the owner and stays the owner's", async () => {
  const repo = await stack.addRepo({ name: 'shared' });
  await share('repos', repo.id, 'view');
  expect(await mate.api.tool('read_terminal', { repo: 'shared' })).toMatchObject({ ok: false, code: 'forbidden' });
  expect(await api.list('GET /v1/sessions', { query: { repoId: repo.id } })).toEqual([]);

  await share('repos', repo.id, 'drive');
  const { sessionId } = await mate.api.tool('send_to_cli', { repo: 'shared', text: 'echo hello' });
  const sender = { id: mate.userId, name: 'mate' };
  expect(await api.call('GET /v1/sessions/{id}', { id: sessionId })).toMatchObject({
    ownerId: stack.org.userId,
    startedBy: sender,
  });
  const data = (await api.events(sessionId)).map((event) => event.data);
  expect(data).toContainEqual(expect.objectContaining({ code: 'started_by_teammate' }));
  expect(data).toContainEqual({ text: 'echo hello', messageId: expect.any(String), sender });

  await api.call('DELETE /v1/repos/{id}/shares/{userId}', { id: repo.id, userId: mate.userId });
  expect(await mate.api.list('GET /v1/sessions')).toEqual([]);
});

test('taking back a share closes its streams, and returns what its holder had queued', async () => {
  const { id } = await api.startSession(stack.repo.id);
  await share('sessions', id, 'drive');
  const { terminal, closed } = await attach(mate.api, id);
  terminal.type('echo half');
  await expect.poll(() => screen(id)).toContain('echo half');
  await expect.poll(async () => (await api.call('GET /v1/sessions/{id}', { id })).hold).toBe('draft');
  const message = { id: randomUUID(), text: 'echo later' };
  await mate.api.call('POST /v1/sessions/{id}/messages', { id, body: message });

  await api.call('DELETE /v1/sessions/{id}/shares/{userId}', { id, userId: mate.userId });
  await expect.poll(() => terminal.socket.readyState).toBeGreaterThan(1);
  expect(await closed()).toBe(4403);
  expect((await api.call('GET /v1/sessions/{id}/messages/{messageId}', { id, messageId: message.id })).state).toBe(
    'returned',
  );
});

test('a chat does not stay with a session whose share was taken back during a read', async () => {
  const [{ id }, chat] = [await api.startSession(stack.repo.id), await openChat(mate.api)];
  await share('sessions', id, 'view');
  const messageId = await stack.sql.begin(async (sql) => {
    await sql`select from sessions where id = ${id} for no key update`;
    const posted = await chat.post(`/use ${id}`);
    await stack.untilBlocked(SESSION_LOCK);
    await api.call('DELETE /v1/sessions/{id}/shares/{userId}', { id, userId: mate.userId });
    return posted;
  });
  await chat.turn(messageId);
  expect((await mate.api.call('GET /v1/chats/{id}', { id: chat.id })).sessionId).toBeNull();
  await mate.api.call('DELETE /v1/chats/{id}', { id: chat.id });
});

test('so does revoking a token, its expiry, and removing a member, whose machine is revoked too', async () => {
  const { id } = await api.startSession(stack.repo.id);
  const tokenFor = (settings) => api.call('POST /v1/tokens', { body: { name: 'brief', ...settings } });
  const [revoked, expiring] = [await tokenFor(), await tokenFor({ expiresInDays: 5 / 86_400 })];
  const [first, second] = await Promise.all(
    [revoked, expiring].map(({ token }) => attach(new Api(stack.url, token), id)),
  );
  await api.call('DELETE /v1/tokens/{id}', { id: revoked.id });
  await expect.poll(() => first.terminal.socket.readyState).toBeGreaterThan(1);

  const leaver = await stack.addMember('leaver');
  const machine = await stack.addMachine({ org: leaver });
  await share('sessions', id, 'view', leaver);
  const third = await attach(leaver.api, id);
  await api.call('DELETE /v1/members/{id}', { id: leaver.userId });
  await expect.poll(() => third.terminal.socket.readyState).toBeGreaterThan(1);

  expect(await Promise.all([first, second, third].map(({ closed }) => closed()))).toEqual([4403, 4403, 4403]);
  expect((await machine.runner.exited).stderr).toContain('revoked');
});

test('an export that is under way breaks off when its token is revoked', async () => {
  await stack.sql`insert into audit_log (org_id, action, detail)
    select ${stack.org.orgId}, 'org.changed', jsonb_build_object('filler', repeat('x', 10000)) from generate_series(1, 5000)`;
  const { id, token } = await api.call('POST /v1/tokens', { body: { name: 'exporter' } });
  const download = await new Api(stack.url, token).fetch('/v1/org/export');
  await api.call('DELETE /v1/tokens/{id}', { id });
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
  const mate = await stack.addMember('climber');
  expect((await api.patch(`/v1/members/${stack.org.userId}`, { role: 'admin' })).status).toBe(409);
  await api.call('PATCH /v1/members/{id}', { id: mate.userId, body: { role: 'admin' } });
  expect((await mate.api.patch(`/v1/members/${mate.userId}`, { role: 'owner' })).status).toBe(403);
  expect((await mate.api.post('/v1/invitations', { role: 'owner' })).status).toBe(403);
  expect((await mate.api.delete(`/v1/members/${stack.org.userId}`)).status).toBe(403);
});

test('a quota and the rate limit are answered with 429 and Retry-After', async () => {
  const { api, orgId } = await stack.addOrg();
  const { runner, repo } = await addScriptedRunner(api);
  onTestFinished(() => runner.cut());
  await api.startSession(repo.id);
  await stack.serverCli(['admin', 'quota', orgId, '--live-sessions', '1']);
  const refused = await api.post('/v1/sessions', { repoId: repo.id });
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '60']);
  expect(refused.body.error.message).toContain('quota of 1 live sessions');

  const flooder = new Api(stack.url, 'fh_flood');
  const burst = () => Promise.all(Array.from({ length: 300 }, () => flooder.fetch('/v1/me')));
  await expect
    .poll(async () => (await burst()).some(({ status, headers }) => status === 429 && headers.has('retry-after')))
    .toBe(true);
  expect((await mate.api.get('/v1/me')).status).toBe(200);
});

story('an org is audited, exported and deleted', (step) => {
  let stack;
  let api;
  let mate;

  step('on a server that has no other org, it does some of everything', async () => {
    stack = await startStack();
    onTestFinished(() => stack.close());
    api = stack.api;
    mate = await stack.addMember('mate');
    const [{ id }, deleted] = [await api.startSession(stack.repo.id), await api.startSession(stack.repo.id)];
    await api.call('PUT /v1/sessions/{id}/shares/{userId}', { id, userId: mate.userId, body: { access: 'drive' } });
    for (const text of ['echo hello', 'echo again']) await mate.api.tool('send_to_cli', { session: id, text });
    await api.call('DELETE /v1/sessions/{id}/shares/{userId}', { id, userId: mate.userId });
    await (await openChat(api)).run(`/use ${id}`);
    const terminal = await api.terminal(id);
    terminal.type('echo $((6 * 7))\r');
    await expect.poll(terminal.screen).toMatch(/^42$/m);
    await terminal.close();
    await api.call('DELETE /v1/sessions/{id}', { id: deleted.id });
    const leaver = await stack.addMember('leaver');
    await api.call('DELETE /v1/members/{id}', { id: leaver.userId });
    await api.call('PATCH /v1/members/{id}', { id: mate.userId, body: { role: 'admin' } });
  });

  step('the audit log has each kind of deed, filters, exports, and cannot be changed', async () => {
    const all = await api.list('GET /v1/audit', { query: { limit: 7 } });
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
    const sent = await api.list('GET /v1/audit', { query: { action: 'message.sent', actorId: mate.userId } });
    expect(sent.map(({ actor }) => actor.name)).toEqual(['mate', 'mate']);
    expect(lines(await (await api.fetch('/v1/audit/export')).text())).toEqual(all);
    for (const statement of ['delete from audit_log', "update audit_log set action = 'x'"]) {
      await expect(stack.sql.begin((sql) => sql.unsafe(`set local role farhand_tenant; ${statement}`))).rejects.toThrow(
        'permission denied',
      );
    }
  });

  step(
    "an admin's export leaves out what was not shared, the operator's has it, and deleting the org leaves nothing",
    async () => {
      const kindsIn = (text) => new Set(lines(text).map(({ record }) => record));
      expect(kindsIn(await (await mate.api.fetch('/v1/org/export')).text())).toEqual(
        new Set(['org', 'member', 'audit']),
      );
      expect(await (await api.fetch('/v1/org/export')).text()).toContain('echo hello');
      expect(kindsIn((await stack.serverCli(['admin', 'export-org', stack.org.orgId])).stdout)).toContain('event');

      expect((await api.request('DELETE', '/v1/org', { name: 'wrong' })).status).toBe(400);
      expect((await api.request('DELETE', '/v1/org', { name: 'org1' })).status).toBe(200);
      expect((await api.get('/v1/me')).status).toBe(401);
      for (const { tablename } of await stack.sql`select tablename from pg_tables where schemaname = 'public'`) {
        expect(await stack.sql`select from ${stack.sql(tablename)}`, tablename).toHaveLength(0);
      }
    },
  );
});
