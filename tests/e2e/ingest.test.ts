import { randomUUID } from 'node:crypto';
import postgres from 'postgres';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { byFingerprint } from '../../apps/api/src/timeline/rows.ts';
import { follow } from '../bench/server/follower.ts';
import { addScriptedRunner } from '../support/scripted-runner.ts';
import { prompt, reply, seeder, usage } from '../support/seed.ts';
import { SESSION_LOCK, startStack } from '../support/stack.ts';

const stack = await startStack();
afterAll(() => stack.close());
const shell = await stack.api.startSession(stack.repo.id);
const { runner, session, append } = await seeder(stack);

const event = (key: string, text: string, at = new Date().toISOString()) => ({
  key,
  at,
  type: 'assistant.message',
  data: { text },
});
const send = (sessionId: string, ...events) =>
  runner.link.peer.request('events.append', { sessionId, events, cursors: {} });

test('a follower gets exactly what is stored, even past an event whose wake-up was lost', async () => {
  const sessionId = await session();
  const heard = [];
  const socket = await follow(stack.url, { sessionId, token: stack.org.token }, (item) => heard.push(item));
  onTestFinished(() => socket.terminate());
  await send(sessionId, event('a', 'nul \0 and half \ud83d', '2026-01-02T03:04:05.6789Z'), event('a', 'twin'));
  await send(sessionId, event('a', 'repeat'), event('b', 'whole seconds', '2026-01-02T03:04:06Z'));
  await expect.poll(() => heard.length).toBe(3);
  await stack.sql`
    with timeline as (update timelines set head = head + 1 where id = ${sessionId} returning *)
    insert into events select org_id, id, head, gen_random_uuid(), 'turn.interrupted', now(), '{}' from timeline`;
  await send(sessionId, event('c', 'last'));
  await expect.poll(() => heard.at(-1).data.text).toBe('last');
  expect(heard.map(({ seq }) => seq)).toEqual([1, 2, 3, 4, 5]);
  expect(heard).toEqual(await stack.api.events(sessionId));
});

test('an event that another writer stores while a batch waits for the lock is stored once', async () => {
  const sessionId = await session();
  const [fingerprint] = byFingerprint(sessionId, [event('raced', '')]).keys();
  const { sent } = await stack.sql.begin(async (sql) => {
    await sql`select from sessions where id = ${sessionId} for no key update`;
    const pending = { sent: send(sessionId, event('raced', 'second'), event('next', 'next')) };
    await stack.untilBlocked(SESSION_LOCK);
    await sql`with timeline as (update timelines set head = head + 1 where id = ${sessionId} returning *)
      insert into events select org_id, id, head, ${fingerprint}, 'assistant.message', now(), '{"text": "first"}' from timeline`;
    return pending;
  });
  await sent;
  const stored = (await stack.api.events(sessionId)).map(({ seq, data }) => [seq, data.text]);
  expect(stored.slice(1)).toEqual([
    [2, 'first'],
    [3, 'next'],
  ]);
});

test('tabs, line ends and quotes stay what they are, in a text and in a type that is not known here', async () => {
  const sessionId = await session();
  const odd = 'a\tb\nc\r\n"d" \\t \\ é 😀';
  await send(sessionId, event('text', odd));
  await send(sessionId, { ...event('type', odd), type: odd }, event('after', 'after'));
  expect((await stack.api.events(sessionId)).slice(1).map(({ type, data }) => [type, data.text])).toEqual([
    ['assistant.message', odd],
    [odd, odd],
    ['assistant.message', 'after'],
  ]);
});

test('a batch is refused if the one that it was sent behind was not stored', async () => {
  const sessionId = await session();
  const sendAhead = (batchId: string, follows: string | undefined, at?: string) => {
    const events = [event(batchId, batchId, at)];
    return runner.link.peer.request('events.append', { sessionId, events, cursors: { batchId }, batchId, follows });
  };
  const answers = [sendAhead('a', undefined), sendAhead('b', 'a'), sendAhead('c', 'b', 'never'), sendAhead('d', 'c')];
  const codes = (await Promise.allSettled(answers)).map(({ reason }) => reason?.code);
  expect(codes).toEqual([undefined, undefined, 'invalid_request', 'unavailable']);
  expect((await stack.api.events(sessionId)).slice(1).map(({ data }) => data.text)).toEqual(['a', 'b']);
  expect(await stack.sql`select cursors from sessions where id = ${sessionId}`).toEqual([
    { cursors: { batchId: 'b' } },
  ]);
});

test("the first prompt is the title, history is no activity, and a runner's word on a sender is not taken", async () => {
  const sessionId = await session();
  const read = () => stack.api.call('GET /v1/sessions/{id}', { id: sessionId });
  const { lastActiveAt } = await read();
  await append(sessionId, [['user.message', { text: 'Long ago.', imported: true }]]);
  expect(await read()).toMatchObject({ title: 'Long ago.', lastActiveAt, usage: { input: 0, output: 0 } });
  await stack.sql`update sessions set last_active_at = '2026-01-01Z' where id = ${sessionId}`;
  await append(sessionId, [prompt('Now.')]);
  expect(await read()).toMatchObject({ title: 'Long ago.', lastActiveAt: expect.not.stringContaining('2026-01-01') });
  await append(sessionId, [['user.message', { text: 'Forged.', sender: { id: randomUUID(), name: 'Boss' } }]]);
  expect((await stack.api.events(sessionId)).at(-1).data).toEqual({ text: 'Forged.' });
});

const cost = (key: string, tokens: object) => ({ ...event(key, ''), type: 'usage', data: usage('m', tokens)[1] });
const totals = async (sessionId: string) => (await stack.api.call('GET /v1/sessions/{id}', { id: sessionId })).usage;

test.each([
  ['in mid-turn', []],
  ['beside a prompt', [prompt('Go on.')]],
  ['beside an interruption', [['turn.interrupted', {}]]],
])("a reply's later figures replace its earlier ones in the session's totals, %s", async (_, others) => {
  const sessionId = await session(usage('m', { replyId: 'r', output: 5 }), usage('m', { input: 1, output: 100 }));
  await append(sessionId, [...others, usage('m', { replyId: 'r', output: 7, cacheRead: 2 }), reply('Done.')]);
  expect(await stack.api.call('GET /v1/sessions/{id}', { id: sessionId })).toMatchObject({
    usage: { input: 1, output: 107, cacheRead: 2, cacheWrite: 0 },
    lastLine: 'Done.',
  });
  const saved = await stack.sql`select output::int from reply_usage where session_id = ${sessionId} order by 1`;
  expect(saved.map(({ output }) => output)).toEqual([7, 100]);
});

test('earlier figures that are sent again do not replace later ones', async () => {
  const sessionId = await session();
  const earlier = cost('earlier', { replyId: 'r', output: 5 });
  for (const each of [earlier, cost('later', { replyId: 'r', output: 9 }), earlier]) await send(sessionId, each);
  expect(await totals(sessionId)).toMatchObject({ output: 9 });
});

test('figures that another writer saves while a batch waits for the lock are replaced, not added to', async () => {
  const sessionId = await session();
  const { sent } = await stack.sql.begin(async (sql) => {
    await sql`update sessions set usage = usage || '{"output": 5}' where id = ${sessionId}`;
    const pending = { sent: send(sessionId, cost('later', { replyId: 'r', output: 9 })) };
    await stack.untilBlocked('%sessions%');
    await sql`insert into reply_usage select org_id, id, 'r', 'm', now(), 0, 5, 0, 0 from sessions where id = ${sessionId}`;
    return pending;
  });
  await sent;
  expect(await totals(sessionId)).toMatchObject({ output: 9 });
});

test("a report on another runner's session stores nothing", async () => {
  const { runnerId } = await stack.api.call('POST /v1/runners', { body: { name: 'other' } });
  await stack.sql`update sessions set runner_id = ${runnerId} where id = ${shell.id}`;
  const before = await stack.api.events(shell.id);
  for (const each of [event(randomUUID(), 'mine'), cost(randomUUID(), { output: 1 })]) {
    await expect(send(shell.id, each)).rejects.toMatchObject({ code: 'not_found' });
  }
  expect(await stack.api.events(shell.id)).toEqual(before);
  expect(await stack.sql`select from reply_usage where session_id = ${shell.id}`).toHaveLength(0);
});

const rowsOf = (id: string) =>
  stack.sql`select from events where timeline_id = ${id} union all select from reply_usage where session_id = ${id}`;

test("a timeline's events go with it, even those that commit while the delete waits, and only its usage stays", async () => {
  const [id, other] = [await session(usage('m', { output: 1 })), await session(usage('m', { output: 1 }))];
  const eraser = postgres(stack.database.url);
  onTestFinished(() => eraser.end());
  const { deleted } = await stack.sql.begin(async (sql) => {
    await sql`with timeline as (update timelines set head = head + 1 where id = ${id} returning *)
      insert into events select org_id, id, head, gen_random_uuid(), 'turn.interrupted', now(), '{}' from timeline`;
    const pending = { deleted: eraser`delete from timelines where id = ${id}`.execute() };
    await stack.untilBlocked('delete from timelines%');
    return pending;
  });
  await deleted;
  for (const each of [cost('late', { output: 2 }), { ...event('later', ''), type: 'turn.interrupted' }]) {
    await expect(send(id, each)).rejects.toMatchObject({ code: 'not_found' });
  }
  expect([(await rowsOf(id)).length, (await rowsOf(other)).length]).toEqual([1, 3]);
});

test("an org's events, usage and search entries go with it", async () => {
  const { api, orgId } = await stack.addOrg();
  const theirs = await addScriptedRunner(api);
  onTestFinished(() => theirs.runner.cut());
  const { id } = await api.startSession(theirs.repo.id);
  for (const [type, data] of [usage('m', { output: 1 }), reply('Indexed.')]) await theirs.runner.happen(id, type, data);
  await api.call('GET /v1/search', { query: { q: 'indexed' } });
  await theirs.runner.happen(id, ...reply('In the backlog.'));
  const tables = ['events', 'reply_usage', 'search_entries'];
  const hasRows = async (table) =>
    (await stack.sql`select from ${stack.sql(table)} where org_id = ${orgId}`).length > 0;
  expect(await Promise.all(tables.map(hasRows))).toEqual([true, true, true]);
  await stack.sql`delete from identity.orgs where id = ${orgId}`;
  expect(await Promise.all([...tables, 'search_backlog'].map(hasRows))).not.toContain(true);
});
