import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { readPairing } from '../../apps/runner/src/state/pairing.ts';
import { openChat } from '../support/chat.ts';
import { FATES, ScriptedRunner } from '../support/scripted-runner.ts';
import { type Stack, startStack } from '../support/stack.ts';
import { until } from '../support/wait.ts';

let stack: Stack;
let runner: ScriptedRunner;
let repoId: string;

beforeAll(async () => {
  stack = await startStack({ repos: [] });
  await stack.stopRunner();
  runner = new ScriptedRunner(readPairing(stack.machine.home));
  await runner.connect();
  repoId = (await stack.machine.listedRepo('scripted')).id;
});
afterEach(async () => {
  runner.fates = [];
  for (const id of [...runner.sessions.keys()]) await end(id);
  await stack.sql`delete from asks`;
});
afterAll(async () => {
  runner?.cut();
  await stack?.close();
});

const start = async (settings = {}) => (await stack.api.startSession(repoId, { engine: 'claude', ...settings })).id;
const end = (id) => runner.happen(id, 'session.ended', { reason: 'lost' });
const prompt = (id) => runner.happen(id, 'user.message', { text: 'Go on' });
const ask = (id) => stack.api.call('GET /v1/asks/{id}', { id });
const answer = (id, now = false) => stack.api.post(`/v1/asks/${id}/answer`, { text: `<${id}>`, now });
const timesHeard = (id) => runner.heard.filter((text) => text.includes(`<${id}>`)).length;
const delivery = (id) => expect.poll(async () => (await ask(id)).delivery.state);
async function assign(sessionId) {
  const id = randomUUID();
  await runner.happen(sessionId, 'task.requested', {
    id,
    name: 'assign_task',
    input: { title: id, why: 'Why', kind: 'answer' },
  });
  return id;
}

test("siblings number their tasks together, and take none of each other's but by resuming", async () => {
  const [primary, sibling] = [await start(), await start()];
  const [first, second] = [await assign(primary), await assign(sibling)];
  const { number } = await ask(second);
  expect(number).toBe((await ask(first)).number + 1);
  await runner.happen(sibling, 'task.requested', {
    id: randomUUID(),
    name: 'withdraw_task',
    input: { number: number - 1 },
  });
  await end(primary);
  await stack.api.tool('send_to_cli', { repo: repoId, text: 'You are the primary now' });
  await runner.happen(sibling, 'conversation.changed', { from: sibling, to: 'cleared', cause: 'clear' });
  expect((await stack.api.call('GET /v1/sessions/{id}', { id: sibling })).primary).toBe(true);
  expect(await ask(first)).toMatchObject({ sessionId: primary, state: 'open' });

  const heir = await start({ conversationId: primary });
  expect(await ask(first)).toMatchObject({ sessionId: heir });
  await end(heir);
  await end(sibling);
  const fresh = await start();
  expect([(await ask(first)).sessionId, (await ask(second)).sessionId]).toEqual([heir, fresh]);
  await stack.sql`delete from asks`;
  expect((await ask(await assign(fresh))).number).toBe(number + 1);
});

test('an answer outlasts a long sleep and a changed conversation, and does not pause a run', async () => {
  const session = await start();
  const id = await assign(session);
  await runner.report(session, { busy: true });
  const { runId } = await stack.api.tool('start_work', { repo: repoId, objective: 'Work' });
  await answer(id);
  expect((await stack.api.call('GET /v1/runs/{id}', { id: runId })).state).toBe('running');
  await stack.api.tool('stop_work', { runId });

  // A claim that the agent never got leaves a queued message.
  runner.fates = ['missed'];
  await runner.listTasks(session);
  await delivery(id).toBe('waiting');
  runner.cut();
  await stack.machine.waitUntil('offline');
  await stack.sql`update messages set created_at = now() - interval '2 hours', changed_at = now() - interval '2 hours'`;
  await until('the runner to count as long gone', async () => {
    await stack.sql`update runners set last_seen_at = now() - interval '2 hours'`;
    return Date.now() - Date.parse((await stack.api.list('GET /v1/runners'))[0].lastSeenAt) > 3_600_000;
  });
  await runner.happen(session, 'conversation.changed', { from: session, to: 'other', cause: 'clear' });
  await runner.connect();
  await runner.report(session, { busy: false });
  await delivery(id).toBe('delivered');
  expect(await stack.sql`select state from messages where ${id} = any(ask_ids)`).toEqual([{ state: 'delivered' }]);
});

test('a blocked answer waits for a prompt, however often the agent is idle', async () => {
  const session = await start();
  const [blocked, other] = [await assign(session), await assign(session)];
  runner.fates = ['blocked'];
  await answer(blocked);
  await delivery(blocked).toBe('held');
  await runner.listTasks(session);
  await answer(other);
  await delivery(other).toBe('delivered');
  expect([(await ask(blocked)).delivery.state, timesHeard(blocked)]).toEqual(['held', 0]);
  await prompt(session);
  await delivery(blocked).toBe('delivered');
});

test("an answer that is still in the engine's own queue is not sent again, however often it is hurried", async () => {
  const session = await start();
  const id = await assign(session);
  await runner.report(session, { busy: true });
  runner.fates = ['vanishes'];
  await answer(id, true);
  await delivery(id).toBe('held');
  await stack.api.call('POST /v1/asks/{id}/send-now', { id });
  await stack.api.call('POST /v1/asks/{id}/send-now', { id });
  await prompt(session);
  // Hurried answers go in order, so the first would have gone before this one.
  const later = await assign(session);
  await answer(later, true);
  await delivery(later).toBe('delivered');

  const [message] = await stack.sql`select id from messages where ${id} = any(ask_ids) order by position`;
  await runner.happen(session, 'message.state', { id: message.id, state: 'delivered' });
  await delivery(id).toBe('delivered');
  expect(await stack.sql`select id from messages where ${id} = any(ask_ids)`).toEqual([message]);
});

test("a teammate's answer reaches no session that they may not drive, and its task is asked again", async () => {
  const mate = await stack.addMember('mate');
  const session = await start();
  const share = `/v1/sessions/${session}/shares/${mate.userId}`;
  const id = await assign(session);
  async function answerAsMate() {
    await stack.api.put(share, { access: 'drive' });
    expect((await mate.api.post(`/v1/asks/${id}/answer`, { text: `<${id}>` })).status).toBe(200);
  }
  await runner.report(session, { busy: true });
  await answerAsMate();
  await stack.api.delete(share);
  expect(await ask(id)).toMatchObject({ state: 'open', answer: null, delivery: null });

  await end(session);
  await answerAsMate();
  const heir = await start();
  expect(await ask(id)).toMatchObject({ sessionId: heir, state: 'open', answer: null });
  await answer(id);
  await delivery(id).toBe('delivered');
  expect(timesHeard(id)).toBe(1);
});

test("a runner's report is kept though a chat that would hear of it is being deleted", async () => {
  const [session, chat] = [await start(), await openChat(stack.api)];
  await chat.run('/timeline');
  const { assigned } = await stack.sql.begin(async (sql) => {
    await sql`delete from timelines where id = ${chat.id}`;
    const pending = { assigned: assign(session) };
    await stack.untilBlocked('%"timelines"%');
    return pending;
  });
  expect(await ask(await assigned)).toMatchObject({ state: 'open' });
});

test('a run that starts at an open dialog says that it waits, and its chat shows the dialog', async () => {
  const [sessionId, chat] = [await start(), await openChat(stack.api)];
  await runner.link.peer.request('session.status', {
    sessionId,
    activity: 'waiting',
    hold: 'dialog',
    dialog: { screen: 'Trust?' },
  });
  const { runId } = await chat.run('/work Fix it');
  await expect.poll(async () => (await stack.api.call('GET /v1/runs/{id}', { id: runId })).state).toBe('waiting');
  const cards = (await chat.events()).filter(({ type }) => type === 'ask.state');
  expect(cards).toMatchObject([{ data: { kind: 'dialog', state: 'open', detail: { screen: 'Trust?' } } }]);
});

test('deleting a chat or a session does not deadlock with a report', async () => {
  const [session, chat] = [await start(), await openChat(stack.api)];
  await chat.run('/work Fix it');
  async function deleteDuringReport(kind, id) {
    const { deleted } = await stack.sql.begin(async (sql) => {
      await sql`select from sessions where id = ${session} for no key update`;
      await sql`select from runs where session_id = ${session} for no key update`;
      const pending = { deleted: stack.api.delete(`/v1/${kind}/${id}`) };
      await stack.untilBlocked();
      await sql`select from timelines where id = ${id} for no key update nowait`;
      return pending;
    });
    expect((await deleted).status).toBe(200);
  }
  await deleteDuringReport('chats', chat.id);
  await end(session);
  await deleteDuringReport('sessions', session);
});

const STEPS = [
  ...['answer', 'answer', 'answer', 'answer now', 'send now', 'send now', 'list', 'list', 'prompt'],
  ...['busy', 'idle', 'clear', 'resume', 'replace', 'cut', 'connect', 'connect'],
];

test('no answer is lost or heard twice, through any mix of sends, blocks, lists, ends and crashes', async () => {
  let run = 0;
  const steps = fc.array(fc.tuple(fc.constantFrom(...STEPS), fc.nat(3)), { minLength: 12, maxLength: 20 });
  const fates = fc.array(fc.constantFrom(...FATES), { minLength: 3, maxLength: 8 });
  const property = fc.asyncProperty(steps, fates, async (plan, outcomes) => {
    let session = await start();
    const ids = [await assign(session), await assign(session), await assign(session), await assign(session)];
    const requests = [];
    runner.fates = [...outcomes];
    async function succeed(resume) {
      const [ended, fatesLeft] = [session, runner.fates.splice(0)];
      await end(ended);
      await runner.connect();
      const { conversationId } = await stack.api.call('GET /v1/sessions/{id}', { id: ended });
      session = await start(resume ? { conversationId } : {});
      runner.fates = fatesLeft;
    }
    // The person's requests are not waited for, so that they race the runner's.
    const actions = {
      answer: (id) => requests.push(answer(id)),
      'answer now': (id) => requests.push(answer(id, true)),
      'send now': (id) => requests.push(stack.api.post(`/v1/asks/${id}/send-now`)),
      list: () => runner.listTasks(session),
      prompt: () => prompt(session),
      busy: () => runner.report(session, { busy: true }),
      idle: () => runner.report(session, { busy: false }),
      clear: () => runner.happen(session, 'conversation.changed', { from: 'last', to: randomUUID(), cause: 'clear' }),
      resume: () => succeed(true),
      replace: () => succeed(false),
      cut: () => runner.cut(),
      connect: () => runner.connect(),
    };
    for (const [step, which] of plan) await actions[step](ids[which]);
    requests.push(...ids.map((id) => answer(id)));
    expect((await Promise.all(requests)).filter(({ status }) => status !== 200 && status !== 409)).toEqual([]);
    if (run++ % 8 === 0) {
      await stack.killServer();
      runner.cut();
      await stack.startServer();
    }

    await until('every answer to be delivered', async () => {
      await runner.connect();
      await runner.report(session, { busy: false });
      await prompt(session);
      return (await stack.api.list('GET /v1/asks', { query: { state: 'undelivered' } })).length === 0;
    });
    await runner.connect();
    await end(session);
    expect(ids.map(timesHeard)).toEqual([1, 1, 1, 1]);
  });
  await fc.assert(property, { seed: 6, numRuns: 12, endOnFailure: true });
});
