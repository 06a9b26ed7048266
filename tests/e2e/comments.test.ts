import { randomUUID } from 'node:crypto';
import { MAX_COMMENT_CHARACTERS, MAX_COMMENTS } from '@farhand/protocol';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { QUICK_SWEEP } from '../support/cli.ts';
import { addScriptedRunner } from '../support/scripted-runner.ts';
import { startStack } from '../support/stack.ts';
import { columnsWith } from '../support/walk-routes.ts';

const LINE = { sign: '+', number: 2, text: 'two', before: ['one'], after: [] };

let stack;
let runner;
let repoId: string;
let id: string;

beforeAll(async () => {
  stack = await startStack({ serverEnv: QUICK_SWEEP });
});
beforeEach(async () => {
  runner?.cut();
  ({
    runner,
    repo: { id: repoId },
  } = await addScriptedRunner(stack.api));
  ({ id } = await stack.api.startSession(repoId));
});
afterAll(() => {
  runner?.cut();
  return stack?.close();
});

const put = (commentId, text, basis = {}, { api } = stack, session = id) =>
  api.put(`/v1/sessions/${session}/comments/${commentId}`, { path: 'a.js', line: LINE, text, ...basis });
const add = async (text, who = stack, session = id) => (await put(randomUUID(), text, {}, who, session)).body.comment;
const texts = async (session = id, { api } = stack) =>
  (await api.list('GET /v1/sessions/{id}/comments', { id: session })).map(({ text }) => text);
const send = (comments, { session = id, messageId = randomUUID() } = {}) =>
  stack.api.post(`/v1/sessions/${session}/comments/send`, { id: messageId, text: 'Review', comments });
const end = (session) => runner.happen(session, 'session.ended', { reason: 'exited' });
const stored = (text) => columnsWith(stack.sql, text);

async function addDriver(name) {
  const member = await stack.addMember(name);
  await stack.api.put(`/v1/sessions/${id}/shares/${member.userId}`, { access: 'drive' });
  return member;
}

test("comments are their author's, in every session of the workspace and in no other", async () => {
  const teammate = await addDriver('author');
  const mine = await add('owner-wrote');
  await put(mine.id, 'teammate-wrote', {}, teammate);
  const beside = await stack.api.startSession(repoId);
  const elsewhere = await stack.api.startSession(repoId);
  await stack.sql`update sessions set launch = '{"worktree":{"branch":"x"}}' where id = ${elsewhere.id}`;
  expect(await texts(beside.id)).toEqual(['owner-wrote']);
  expect(await texts(elsewhere.id)).toEqual([]);
  expect(await texts(id, teammate)).toEqual(['teammate-wrote']);

  const exported = await (await stack.api.fetch('/v1/org/export')).text();
  expect(exported).toContain('owner-wrote');
  expect(exported).not.toContain('teammate-wrote');
  await stack.api.call('DELETE /v1/members/{id}', { id: teammate.userId });
  expect(await stored('teammate-wrote')).toEqual([]);
  expect(await texts()).toEqual(['owner-wrote']);
});

test('a change is safe to repeat in any order, and replaces nothing that its sender has not seen', async () => {
  const [commentId, edit] = [randomUUID(), randomUUID()];
  const path = `/v1/sessions/${id}/comments/${commentId}`;
  await put(commentId, 'a', { edit, step: 1 });
  await put(commentId, 'abc', { edit, step: 3 });
  expect((await put(commentId, 'ab', { edit, step: 2 })).body.comment).toMatchObject({ text: 'abc', version: 2 });

  for (const _ of ['once', 'again']) expect((await put(commentId, 'desk', { version: 2 })).status).toBe(200);
  expect((await put(commentId, 'abc', { edit, step: 3 })).body.comment.text).toBe('desk');
  expect((await put(commentId, 'abcd', { edit, step: 4 })).status).toBe(409);
  expect((await stack.api.delete(`${path}?version=2`)).status).toBe(409);
  expect(await texts()).toEqual(['desk']);

  for (const _ of ['once', 'again']) expect((await stack.api.delete(`${path}?version=3`)).status).toBe(200);
  for (const version of [0, 3, 4]) expect((await put(commentId, 'late', { version })).status).toBe(409);
  const overtaken = randomUUID();
  await stack.api.delete(`/v1/sessions/${id}/comments/${overtaken}`);
  expect((await put(overtaken, 'late')).status).toBe(409);
  expect(await texts()).toEqual([]);
});

test('two sessions that send the same comments at once send them once', async () => {
  const beside = await stack.api.startSession(repoId);
  const comments = [await add('carried-1'), await add('carried-2')];
  await add('left');
  const tries = [id, beside.id].map((session) => ({ session, messageId: randomUUID() }));
  const statuses = (await Promise.all(tries.map((each) => send(comments, each)))).map(({ status }) => status);
  expect(statuses.toSorted()).toEqual([200, 409]);
  expect((await send(comments, tries[statuses.indexOf(200)])).status).toBe(200);
  await expect.poll(() => runner.heard).toEqual(['Review']);
  expect(await texts()).toEqual(['left']);
  expect(await stored('carried-')).toEqual([]);
});

test('comments stay if their message is refused', async () => {
  const comments = [await add('one'), await add('two')];
  const edited = (await put(comments[1].id, 'two, edited', { version: 1 })).body.comment;
  expect((await send(comments)).body.error.message).toContain('nothing was sent');
  await end(id);
  expect((await send([comments[0], edited])).body.error.code).toBe('session_ended');
  expect(await texts()).toEqual(['one', 'two, edited']);
  expect(runner.heard).toEqual([]);

  const shell = await stack.api.startSession(stack.repo.id);
  const refused = await send([await add('rm -r', stack, shell.id)], { session: shell.id });
  expect(refused.body.error.code).toBe('unsupported_engine');
  expect(await texts(shell.id)).toEqual(['rm -r']);
});

test('a refusal names the limit', async () => {
  const { body } = await put(randomUUID(), 'x'.repeat(MAX_COMMENT_CHARACTERS + 1));
  expect(body.error.message).toContain(`${MAX_COMMENT_CHARACTERS} characters`);
  const first = await add('first');
  await stack.sql`insert into comments (org_id, repo_id, worktree, author_id, id, content, version, edits)
    select org_id, repo_id, worktree, author_id, gen_random_uuid(), content, 1, edits
    from comments, generate_series(2, ${MAX_COMMENTS}::int) where id = ${first.id}`;
  expect((await put(randomUUID(), 'more')).body.error.message).toContain(`${MAX_COMMENTS} unsent comments`);
  expect((await put(first.id, 'edited', { version: 1 })).status).toBe(200);
});

test("they go with the workspace's last session, whether it is deleted or expires", async () => {
  const beside = await stack.api.startSession(repoId);
  await add('to-be-deleted');
  for (const session of [id, beside.id]) {
    expect(await texts(beside.id)).toEqual(['to-be-deleted']);
    await end(session);
    await stack.api.call('DELETE /v1/sessions/{id}', { id: session });
  }
  expect(await stack.sql`select from comments where repo_id = ${repoId}`).toHaveLength(0);

  ({ id } = await stack.api.startSession(repoId));
  await add('to-expire');
  await end(id);
  await stack.sql`update sessions set ended_at = now() - interval '2 days' where id = ${id}`;
  await stack.api.call('PATCH /v1/org', { body: { retentionDays: 1 } });
  await expect.poll(() => stored('to-expire')).toEqual([]);
});
