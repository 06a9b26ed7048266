import { afterAll, beforeAll, expect, test } from 'vitest';
import { startSlack } from '../support/slack.ts';
import { startStack } from '../support/stack.ts';
import { startTelegram } from '../support/telegram.ts';
import { answersWith, columnsWith, walkRoutes } from '../support/walk-routes.ts';

let slack;
let telegram;
let stack;
let apps = 0;

beforeAll(async () => {
  [slack, telegram] = await Promise.all([startSlack(), startTelegram()]);
  stack = await startStack({ repos: [], serverEnv: { ...slack.env, ...telegram.env } });
});
afterAll(async () => {
  await stack?.close();
  await Promise.all([slack.close(), telegram.close()]);
});

const save = (api, body) => api.call('POST /v1/bots', { body });
const botsOf = (api) => api.list('GET /v1/bots');

/** A new org, with a Slack app of its own to which its owner is linked. */
async function withBot() {
  const { api, orgId, userId } = await stack.addOrg();
  const appId = `A0${++apps}`;
  const { id } = await save(api, slack.newTokens({ appId }));
  await stack.sql`insert into bot_accounts (org_id, bot_id, user_id, external_id, conversation_id, name, time_zone)
    values (${orgId}, ${id}, ${userId}, 'U1', 'D1', 'Ada', 'UTC')`;
  return { api, id, appId };
}

test('both bots are saved and connect, and their tokens are never seen again', async () => {
  const { api, org } = stack;
  const tokens = [slack.newTokens(), telegram.tokens];
  const saved = [await save(api, { ...tokens[0], botToken: ` ${tokens[0].botToken}\r\n` }), await save(api, tokens[1])];
  expect(saved).toMatchObject([
    { app: 'slack', name: 'Farhand in Acme', problem: null, linked: 0, account: null },
    { app: 'telegram', url: expect.stringContaining('https://t.me/') },
  ]);
  await expect.poll(() => botsOf(api)).toMatchObject([{ connected: true }, { connected: true }]);

  const answers = await walkRoutes(api, { sessions: [] });
  expect(answersWith(answers, 'bot.saved')).toContain('GET /v1/audit');
  const exported = (await stack.serverCli(['admin', 'export-org', org.orgId])).stdout;
  const seen = JSON.stringify([saved, answers]) + exported + stack.server.stdout + stack.server.stderr;
  for (const token of [tokens[0].botToken, tokens[0].appToken, tokens[1].botToken]) {
    expect(seen).not.toContain(token.slice(-20));
    expect(await columnsWith(stack.sql, token.slice(-20))).toEqual([]);
  }
  const [{ sealed_tokens }] = await stack.sql`select sealed_tokens from bots where id = ${saved[0].id}`;
  expect(seen).not.toContain(sealed_tokens);

  await api.call('DELETE /v1/bots/{id}', { id: saved[1].id });
  await expect.poll(telegram.connections).toBe(0);
  expect(await botsOf(api)).toMatchObject([{ app: 'slack' }]);
});

test('tokens that fail their test change nothing', async () => {
  const { api, id } = await withBot();
  const stored = () => stack.sql`select sealed_tokens, problem from bots where id = ${id}`;
  const before = await stored();
  const { status, body } = await api.post('/v1/bots', { ...slack.newTokens(), appToken: 'xapp-1-wrong' });
  expect([status, body.error.message]).toEqual([400, expect.stringContaining('refused the app-level token')]);
  expect((await api.post('/v1/bots', { app: 'telegram', botToken: 'wrong' })).status).toBe(400);
  expect(await stored()).toEqual(before);
  expect(await botsOf(api)).toHaveLength(1);
});

test('a test shows a revoked token, and new ones for the same bot keep its links', async () => {
  const { api, id, appId } = await withBot();
  slack.revoke();
  expect((await api.call('POST /v1/bots/{id}/test', { id })).problem).toMatchObject({ kind: 'revoked' });
  await expect.poll(() => botsOf(api)).toMatchObject([{ connected: false }]);
  const kept = { id, problem: null, linked: 1, account: { name: 'Ada' } };
  expect(await save(api, slack.newTokens({ appId }))).toMatchObject(kept);
  await expect.poll(() => botsOf(api)).toMatchObject([{ connected: true, problem: null }]);
});

test('a test that passes clears the problem, and the bot connects again', async () => {
  const { api, id } = await withBot();
  const [{ sealed_tokens }] = await stack.sql`select sealed_tokens from bots where id = ${id}`;
  const [other] = await stack.sql`select sealed_tokens from bots where id = ${(await withBot()).id}`;
  await stack.sql`update bots set sealed_tokens = ${other.sealed_tokens} where id = ${id}`;
  expect((await api.call('POST /v1/bots/{id}/test', { id })).problem.text).toContain('another server secret');
  await expect.poll(async () => (await stack.sql`select held_by from bots where id = ${id}`)[0].held_by).toBeNull();
  await stack.sql`update bots set sealed_tokens = ${sealed_tokens} where id = ${id}`;
  expect((await api.call('POST /v1/bots/{id}/test', { id })).problem).toBeNull();
  await expect.poll(() => botsOf(api)).toMatchObject([{ connected: true, problem: null }]);

  const conflict = { kind: 'conflict', text: 'Another program has it.', at: new Date().toISOString() };
  await stack.sql`update bots set problem = ${stack.sql.json(conflict)} where id = ${id}`;
  expect((await api.call('POST /v1/bots/{id}/test', { id })).problem).toEqual(conflict);
});

test.for([{ appId: 'A0NEW' }, { teamId: 'T0NEW' }])('tokens with %j replace the bot and its links', async (change) => {
  const { api, id, appId } = await withBot();
  const bot = await save(api, slack.newTokens({ appId, ...change }));
  expect(bot.id).not.toBe(id);
  expect(await botsOf(api)).toMatchObject([{ id: bot.id, linked: 0, account: null }]);
  const actions = (await api.list('GET /v1/audit')).map(({ action }) => action).filter((one) => /^bot/.test(one));
  expect(actions.sort()).toEqual(['bot.removed', 'bot.saved', 'bot.saved']);
});

test("another org's app is refused, from any workspace, until that org removes it", async () => {
  const [first, second] = [await withBot(), await withBot()];
  const tokens = slack.newTokens({ appId: first.appId, teamId: 'T0ELSEWHERE' });
  const { status, body } = await second.api.post('/v1/bots', tokens);
  expect([status, body.error.message]).toEqual([409, expect.stringContaining('Another org has this Slack app')]);
  expect(await botsOf(second.api)).toMatchObject([{ id: second.id, linked: 1 }]);
  expect((await second.api.post(`/v1/bots/${first.id}/link`)).status).toBe(404);

  await first.api.call('DELETE /v1/bots/{id}', { id: first.id });
  expect((await second.api.post('/v1/bots', tokens)).status).toBe(200);
});

test('of several saves at once, each is answered and one bot is left', async () => {
  const { api } = await stack.addOrg();
  const saved = await Promise.all([...'ABCD'].map((letter) => save(api, slack.newTokens({ appId: `A0${letter}` }))));
  expect(await botsOf(api)).toMatchObject([{ id: expect.toBeOneOf(saved.map(({ id }) => id)) }]);
});
