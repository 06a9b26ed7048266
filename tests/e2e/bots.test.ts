import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startModelServer } from '../engines/support/index.ts';
import { Api } from '../support/api.ts';
import { AskingRunner } from '../support/asking-runner.ts';
import { addBot, linkPerson, personIn } from '../support/bots.ts';
import { startSlack } from '../support/slack.ts';
import { startStack } from '../support/stack.ts';
import { startTelegram } from '../support/telegram.ts';
import { until } from '../support/wait.ts';

const SECRET = `ghp_${'a'.repeat(36)}`;
const apps = {};
const botIds = {};
let model;
let stack;
let members = 0;

beforeAll(async () => {
  [apps.slack, apps.telegram, model] = await Promise.all([startSlack(), startTelegram(), startModelServer()]);
  const chat = {
    FARHAND_CHAT_PROVIDER: 'anthropic',
    FARHAND_CHAT_MODEL: 'scripted',
    FARHAND_CHAT_BASE_URL: `${model.url}/v1`,
  };
  stack = await startStack({ repos: [], serverEnv: { ...apps.slack.env, ...apps.telegram.env, ...chat } });
  await stack.stopRunner();
  for (const name of Object.keys(apps)) botIds[name] = await addBot(stack.api, apps[name]);
});
afterAll(async () => {
  await stack?.close();
  await Promise.all([apps.slack?.close(), apps.telegram?.close(), model?.close()]);
});

async function newMember(name) {
  const member = await stack.addMember(`member${++members}`);
  return { ...member, person: await linkPerson(member.api, botIds[name], apps[name]) };
}

/** A linked member of the test's own, with a machine. */
async function newDriver(name = 'telegram') {
  const member = await newMember(name);
  const { api } = member;
  const runner = new AskingRunner({
    ...(await api.call('POST /v1/runners', { body: { name: 'laptop' } })),
    url: api.url,
  });
  onTestFinished(() => runner.cut());
  await runner.connect();
  runner.hasTurns = true;
  const [repo] = await api.list('GET /v1/repos');
  const botOf = async () => (await api.list('GET /v1/bots')).find(({ app }) => app === name);
  /** A session that the person's chat started, in the middle of a turn. */
  async function working() {
    await member.person.say('/start Fix the cart');
    await member.person.gets('Delivered');
    return [...runner.sessions.keys()].at(-1);
  }
  /** A session that its owner has left alone. */
  async function leftAlone() {
    const { id } = await api.startSession(repo.id);
    await stack.sql`update sessions set used_at = null where id = ${id}`;
    return id;
  }
  return { ...member, runner, repo, botOf, working, leftAlone };
}

const bash = (command) => ({ tool: { name: 'Bash', input: { command } } });
const settled = () =>
  expect
    .poll(
      () => stack.sql`select from outbox where state = 'pending' and due_at < now() + interval '10 seconds'
      union all select from bot_updates where sealed is not null
      union all select from chat_turns where not done and steps::text not like '%"approval"%'
      union all select from bot_accounts join timelines on timelines.id = chat_id where head > relayed_seq`,
    )
    .toHaveLength(0);

describe.each(['slack', 'telegram'])('in %s', (name) => {
  test('a code links one account once, and anyone else gets one line', async () => {
    const { api } = await stack.addMember(`member${++members}`);
    const [ada, eve] = [personIn(apps[name], 'Ada'), personIn(apps[name], 'Eve')];
    const { code } = await api.call('POST /v1/bots/{id}/link', { id: botIds[name], body: {} });
    await ada.sayInGroup(code);
    await eve.repeat(await eve.say('/sessions'));
    await ada.say(` ${code.toLowerCase().replaceAll('-', ' ')} `);
    await ada.gets('Linked to');
    await eve.say(code);
    await eve.gets('wrong, used or too old');

    expect(eve.messages().map(({ text }) => text)).toEqual([
      expect.stringMatching(/^To use this bot.*code\.$/),
      expect.any(String),
    ]);
    expect(ada.messages()).toHaveLength(1);
    expect((await api.list('GET /v1/bots')).find(({ app }) => app === name).account).toMatchObject({ name: 'Ada' });
    await api.call('DELETE /v1/bots/{id}/link', { id: botIds[name] });
    await ada.say('/sessions');
    await ada.gets('To use this bot');
  });

  test('a message that arrives twice acts once, and the reply comes back masked and whole', async () => {
    const { person, runner } = await newDriver(name);
    const update = await person.say('/send Compare a < b && c > d');
    await person.repeat(update);
    await person.gets(/Opened|opened/);
    await person.gets('Delivered');
    const lines = Array.from({ length: 150 }, (_, index) => `Line ${index} of a reply that is far too long.`);
    await runner.endTurn([...runner.sessions.keys()][0], {
      reply: [`<!channel> *see* <http://x.test|this> ${SECRET}`, ...lines].join('\n'),
    });
    await person.gets('Line 149');
    await settled();

    expect(runner.heard).toEqual(['Compare a < b && c > d']);
    const shown = person
      .messages()
      .map(({ text }) => text)
      .join('\n');
    expect(shown).toContain('<!channel> *see* <http://x.test|this> [masked]');
    expect(shown.match(/Line \d+ .*/g)).toEqual(lines);
    expect(JSON.stringify(person.messages())).not.toContain(SECRET);
  });

  test('a button answers once, its message says so, and a reply goes to its session', async () => {
    const { person, runner, leftAlone } = await newDriver(name);
    const [first, second] = [await leftAlone(), await leftAlone()];
    await runner.raise(first, 'Run rm', bash('rm -r build'));
    const card = await person.gets('rm -r build');
    expect(card.buttons).toEqual(['Allow', 'Deny']);
    await person.repeat(await person.press(card, 'Allow'));
    await person.press(card, 'Deny');
    await person.gets('has already allowed this');
    expect(await person.gets('Allowed by')).toMatchObject({ id: card.id, buttons: [] });
    expect(runner.answers).toEqual([{ decision: 'allow' }]);

    await runner.endTurn(first, { reply: 'It is gone.' });
    await person.say('--worktree @scripted is text here', { replyTo: await person.gets('It is gone.') });
    await until('the reply', () => runner.sessions.get(first).turnId);
    expect(runner.heard).toEqual(['--worktree @scripted is text here']);
    expect(runner.sessions.get(second).journal.size).toBe(0);
  });

  test('a 429 delays messages in their order, and Settings shows it', async () => {
    const { person, botOf } = await newDriver(name);
    apps[name].rateLimit(1, 1);
    await person.say('/first');
    await person.say('/second');
    await person.gets('/second');
    expect(
      person
        .messages()
        .slice(1)
        .map(({ text }) => text.match(/first|second/)[0]),
    ).toEqual(['first', 'second']);
    expect((await botOf()).problem).toMatchObject({ kind: 'rate_limited' });
  });

  test('a blocked bot shows in Settings until the person writes again', async () => {
    const { person, runner, botOf, leftAlone } = await newDriver(name);
    await person.block();
    await runner.endTurn(await leftAlone(), { error: { kind: 'other', text: 'API Error: 529' } });
    await expect.poll(async () => (await botOf()).account.problem).toMatchObject({ kind: 'blocked' });
    await settled();
    await person.unblock();
    await person.say('/inbox');
    expect((await person.gets('API Error: 529')).buttons).toEqual(['Retry', 'Dismiss']);
    expect((await botOf()).account.problem).toBeNull();
  });

  test('what could not be sent with revoked tokens goes once there are new ones', async () => {
    const { person, runner, botOf, leftAlone } = await newDriver(name);
    apps[name].revoke();
    await runner.happen(await leftAlone(), 'session.ended', { reason: 'lost' });
    await expect.poll(async () => (await botOf()).problem).toMatchObject({ kind: 'revoked' });
    const putOff = () => stack.sql`update outbox set due_at = now() + interval '1 hour'
      where state = 'pending' and failures > 0 and claimed_until is null returning id`;
    await expect.poll(putOff).toHaveLength(1);
    await addBot(stack.api, { tokens: await apps[name].newTokens() });
    await person.gets('session lost');
  });
});

describe('a card', () => {
  test('is edited when its ask is answered elsewhere, and is not sent again as a notification', async () => {
    const { api, person, runner, working } = await newDriver();
    const sessionId = await working();
    await stack.sql`update sessions set used_at = null where id = ${sessionId}`;
    const id = await runner.raise(sessionId, 'Run make', bash('make'));
    const card = await person.gets('Approval needed');
    await settled();
    await api.call('POST /v1/asks/{id}/answer', { id, body: { decision: 'deny', reason: 'Not now' } });
    expect(await person.gets(/Denied by.*Not now/s)).toMatchObject({ id: card.id, buttons: [] });
    await runner.endTurn(sessionId, { reply: 'I left it.' });
    await settled();
    expect([person.allWith('make').length, person.allWith('I left it.').length]).toEqual([1, 1]);
  });

  test('acts with the rights that whoever pressed it has at that moment', async () => {
    const { api, person, runner, working } = await newDriver();
    const [mate, stranger] = [await newMember('telegram'), personIn(apps.telegram, 'Eve')];
    const id = await working();
    const share = (access) =>
      api.call('PUT /v1/sessions/{id}/shares/{userId}', { id, userId: mate.userId, body: { access } });
    await runner.raise(id, 'Run make', bash('make'));
    const card = await person.gets('Approval needed');
    await stranger.press(card, 'Allow');
    await mate.person.press(card, 'Allow');
    await Promise.all([stranger.gets('To use this bot'), mate.person.gets('not shared with you')]);

    await share('drive');
    await mate.person.say('/inbox');
    const theirs = await mate.person.gets('Approval needed');
    await share('view');
    await mate.person.press(theirs, 'Allow');
    await expect.poll(() => mate.person.allWith('but not drive it').map(({ buttons }) => buttons)).toEqual([[], []]);
    await share('drive');
    await stack.api.call('DELETE /v1/members/{id}', { id: mate.userId });
    await mate.person.press(theirs, 'Allow');
    await mate.person.gets('To use this bot');
    expect(runner.answers).toEqual([]);
  });

  test('cannot allow what it does not show whole', async () => {
    const { person, runner, working } = await newDriver();
    const id = await working();
    await runner.raise(id, 'Long', bash(`echo ${'long '.repeat(1000)}; rm -r ~`));
    await runner.raise(id, 'Masked', { ...bash('login [masked]'), partial: true });
    await runner.raise(id, 'Backwards', bash('echo \u202etxt.exe'));
    const [long, masked, odd] = [
      await person.gets('echo long'),
      await person.gets('login'),
      await person.gets('txt.exe'),
    ];
    for (const card of [long, masked]) {
      expect(card).toMatchObject({ buttons: ['Deny'], link: expect.stringContaining('/inbox?ask=') });
      expect(card.text).toContain('cannot be allowed from here');
    }
    expect(odd.text).toContain('echo \\u202etxt.exe');

    const forged = JSON.parse(JSON.stringify(long).replace(':deny:', ':allow:'));
    await person.press(forged, 'Deny');
    await person.gets('Nothing was done');
    expect(runner.answers).toEqual([]);
  });

  test('answers a question, a plan, a task and a failed turn', async () => {
    const { api, person, runner, working } = await newDriver();
    const id = await working();
    const question = (text, ...labels) => ({ question: text, options: labels.map((label) => ({ label })) });
    await runner.raise(id, 'Which', { questions: [question('Which colour?', 'Red', 'Blue')] }, 'question');
    await person.press(await person.gets('Which colour?'), '2. Blue');
    await runner.raise(id, 'Two', { questions: [question('Size?', 'S'), question('Shape?', 'Round')] }, 'question');
    await person.say('Large\n\nSquare', { replyTo: await person.gets('Shape?') });
    await runner.allowModes(['default', 'acceptEdits']);
    await runner.raise(id, 'Plan', { plan: '1. Rewrite it all', editMode: 'acceptEdits' });
    const plan = await person.gets('Rewrite it all');
    expect(plan.buttons).toEqual(['Approve', 'Approve and accept edits', 'Deny']);
    await person.say('Less, please', { replyTo: plan });
    await person.gets('Sent back for changes');
    expect(runner.answers).toEqual([
      { option: 'Blue' },
      { answers: ['Large', 'Square'] },
      { decision: 'deny', reason: 'Less, please' },
    ]);

    const task = {
      id: randomUUID(),
      name: 'assign_task',
      input: { title: 'Renew the key', why: 'It expired.', kind: 'do' },
    };
    await runner.happen(id, 'task.requested', task);
    await runner.endTurn(id, { error: { kind: 'rate_limit', text: 'Slow down' } });
    await person.press(await person.gets('A turn failed'), 'Retry');
    await person.gets('Retried by');
    await person.press(await person.gets('Renew the key'), 'Done');
    await person.gets('Done by');
    expect(await api.call('GET /v1/asks/{id}', { id: task.id })).toMatchObject({ answer: { done: true } });
  });

  test("of a model's call waits for a tap, and one that is passed over says so", async () => {
    const { person, runner, working } = await newDriver();
    await working();
    model.script = ({ toolResults, prompt }) =>
      toolResults.length || prompt.includes('Wait')
        ? 'As you say.'
        : { toolCalls: [{ name: 'end_session', input: {} }] };
    await person.say('Stop it');
    const passed = await person.gets(/^Stop claude session/);
    await person.say('Wait, no');
    expect(await person.gets('Not answered')).toMatchObject({ id: passed.id, buttons: [] });
    await person.press(passed, 'Stop');
    await person.gets('no longer waiting');

    expect(runner.sessions.size).toBe(1);
    model.script = ({ toolResults }) =>
      toolResults.length ? 'Left alone.' : { toolCalls: [{ name: 'end_session', input: {} }] };
    await person.say('Stop it now');
    const card = await until('a second tap', () => person.allWith(/^Stop claude session/)[1]);
    await person.press(card, 'Cancel');
    await person.gets('Left alone.');
    expect(await person.gets('Declined')).toMatchObject({ id: card.id, buttons: [] });
  });
});

test('an offline machine is diagnosed, and a reply to a reaped session resumes it and says so', async () => {
  const { person, runner, leftAlone } = await newDriver();
  const id = await leftAlone();
  await runner.endTurn(id);
  await runner.happen(id, 'session.ended', { reason: 'idle', idleSeconds: 3600 });
  const reaped = await person.gets('idle session reaped');
  runner.cut();
  await person.say('Are you there?', { replyTo: reaped });
  await person.gets(/laptop.*offline.*Nothing was sent/s);
  await runner.connect();
  await person.say('Go on', { replyTo: reaped });
  await person.gets('Delivered');
  expect(person.allWith(/previous.*reaped/is)).toHaveLength(1);
  expect(runner.heard).toEqual(['Go on']);
});

test('a person gets the kinds that they chose for each app, and nothing of a session that they are using', async () => {
  const { api, person, runner, repo, leftAlone } = await newDriver();
  const inSlack = await linkPerson(api, botIds.slack, apps.slack);
  await api.call('PATCH /v1/notifications', { body: { telegram: { lost: false }, slack: { reap: false } } });
  const { id: used } = await api.startSession(repo.id);
  await runner.raise(used, 'Run make', bash('make'));
  await runner.endTurn(used, { reply: 'Quiet' });
  await runner.happen(await leftAlone(), 'session.ended', { reason: 'lost' });
  await runner.happen(await leftAlone(), 'session.ended', { reason: 'idle' });
  await settled();
  const titles = (one) =>
    one
      .messages()
      .slice(1)
      .map(({ text }) => text.split('\n')[0]);
  expect([titles(person), titles(inSlack)]).toEqual([['scripted: idle session reaped'], ['scripted: session lost']]);
});

test('an edit and an attachment are refused with the cause, and a deleted chat is followed by a new one', async () => {
  const { api, person, runner, botOf } = await newDriver();
  await person.say('/send See this', { attachment: true });
  await person.edit(await person.say('/repos'), '/send No');
  await Promise.all([person.gets('files, pictures and recordings'), person.gets('An edit changes nothing')]);
  await settled();
  await api.call('DELETE /v1/chats/{id}', { id: (await botOf()).account.chatId });
  await person.say('/inbox');
  await person.gets('Nothing needs you');
  expect(runner.heard).toEqual([]);
});

test('a link that a token made ends with that token', async () => {
  const { api } = await stack.addMember(`member${++members}`);
  const { id, token } = await api.call('POST /v1/tokens', { body: { name: 'script', expiresInDays: 1 } });
  const person = await linkPerson(new Api(api.url, token), botIds.telegram, apps.telegram);
  await stack.sql`update identity.api_tokens set expires_at = now() where id = ${id}`;
  await person.say('/sessions');
  await person.gets('To use this bot');
});

test('a server that is killed loses no message in either direction, and sends none twice', async () => {
  const { person, runner, working, userId } = await newDriver();
  const id = await working();
  await settled();
  // The update is stored and acknowledged, and the turn's end is in the chat, but neither has gone further.
  await stack.sql.begin(async (locked) => {
    await locked`select from bot_accounts where user_id = ${userId} for no key update`;
    await runner.endTurn(id, { reply: 'Before the crash' });
    await locked`lock table chat_turns in exclusive mode`;
    await person.say('/send After the crash');
    await stack.untilBlocked('%chat_turns%');
    await stack.killServer();
  });
  runner.cut();
  await stack.sql`drop schema bullmq cascade`;
  await stack.startServer();
  await runner.connect();
  await person.gets('Before the crash');
  await until('the message', () => runner.heard.length === 2);
  await settled();
  expect(runner.heard).toEqual(['Fix the cart', 'After the crash']);
  expect(person.allWith('Before the crash')).toHaveLength(1);
  for (const name of Object.keys(apps)) await until('the bot to connect', () => apps[name].connections() === 1);
});

describe('a reply', () => {
  test('runs a command on its own session, and leaves the chat where it was', async () => {
    const { api, person, runner, working, leftAlone, botOf } = await newDriver();
    const [own, other] = [await working(), await leftAlone()];
    await runner.endTurn(other, { reply: 'From the other one' });
    const told = await person.gets('From the other one');
    expect(told.text).toContain(`session ${other.slice(0, 8)}`);
    await person.say('/compact', { replyTo: told });
    await person.say('/interrupt', { replyTo: await person.gets(`Delivered to claude session ${other.slice(0, 8)}`) });
    await person.gets(new RegExp(`${other.slice(0, 8)}.* was interrupted`));
    await settled();
    expect([runner.heard, runner.sessions.get(own).busy]).toEqual([['Fix the cart', '/compact'], true]);
    expect(await api.call('GET /v1/chats/{id}', { id: (await botOf()).account.chatId })).toMatchObject({
      sessionId: own,
    });

    await runner.happen(other, 'session.ended', { reason: 'stopped' });
    await person.say('More', { replyTo: told });
    await person.gets(`/resume ${other.slice(0, 8)}`);
  });

  test('that is too late, has a secret or has too few lines answers nothing and sends nothing', async () => {
    const { person, runner, working } = await newDriver();
    const questions = ['Drop it?', 'Tell anyone?'].map((question) => ({
      question,
      options: [{ label: 'Yes' }, { label: 'No' }],
    }));
    await runner.raise(await working(), 'Two', { questions }, 'question');
    const replyTo = await person.gets('Drop it?');
    for (const text of ['1, 2', `1\n${SECRET}`, '2\n1', 'Yes\nYes']) await person.say(text, { replyTo });
    await Promise.all(['Reply with 2 lines', 'has a secret', 'Your answer was not used'].map(person.gets));
    await settled();
    expect([runner.answers, runner.heard]).toEqual([[{ answers: ['No', 'Yes'] }], ['Fix the cart']]);
  });
});

test("a long answer is whole although its notification went first, and another's turn in that session is quiet", async () => {
  const { api, person, runner, working } = await newDriver();
  const id = await working();
  await settled();
  await stack.sql`update sessions set used_at = null where id = ${id}`;
  const lines = Array.from({ length: 150 }, (_, index) => `Line ${index} of a reply that is far too long.`);
  await stack.sql.begin(async (locked) => {
    await locked`select from bot_accounts where external_id = ${person.id} for no key update`;
    await runner.endTurn(id, { reply: lines.join('\n') });
    await person.gets('turn finished');
  });
  await settled();
  expect(person.messages().flatMap(({ text }) => text.match(/Line \d+ .*/g) ?? [])).toEqual(lines);

  const count = person.messages().length;
  await api.call('POST /v1/sessions/{id}/messages', { id, body: { id: randomUUID(), text: 'From the console' } });
  await until('the turn', () => runner.sessions.get(id).turnId);
  const askId = await runner.raise(id, 'Run make', bash('make'));
  await api.call('POST /v1/asks/{id}/answer', { id: askId, body: { decision: 'allow' } });
  await runner.endTurn(id, { reply: 'Made.' });
  await settled();
  expect(person.messages()).toHaveLength(count);
});

test("a usage limit's card says how to hand the work over", async () => {
  const { person, runner, working } = await newDriver();
  const id = await working();
  await runner.endTurn(id, { error: { kind: 'usage_limit', text: 'Limit' } });
  expect((await person.gets('from a brief')).text).toContain(`farhand session hand-over ${id.slice(0, 8)}`);
});

test('linking again keeps the cards working, a failure is told once, and a masked tap cannot be allowed', async () => {
  const { api, person, runner, working } = await newDriver();
  const id = await working();
  await runner.endTurn(id, { error: { kind: 'other', text: 'API Error: 529' } });
  const card = await person.gets('A turn failed');
  await person.say((await api.call('POST /v1/bots/{id}/link', { id: botIds.telegram, body: {} })).code);
  await person.press(card, 'Dismiss');
  expect(await person.gets('Dismissed by')).toMatchObject({ id: card.id });
  await settled();
  expect(person.allWith('API Error: 529')).toHaveLength(1);

  await api.call('PATCH /v1/sessions/{id}', { id, body: { name: 'Rotate [masked]' } });
  model.script = ({ toolResults }) =>
    toolResults.length ? 'Done.' : { toolCalls: [{ name: 'end_session', input: {} }] };
  await person.say('Stop it');
  expect((await person.gets(/^Stop claude session/)).buttons).toEqual(['Cancel']);
});

test('messages that could not be sent for a day are dropped, and one line says so', async () => {
  const { person, runner, leftAlone } = await newDriver();
  const ids = [await leftAlone(), await leftAlone()];
  // While the account's one place is taken, nothing else goes.
  const [{ id }] = await stack.sql`insert into outbox (org_id, channel, account_id, key, content, due_at, claimed_until)
    select org_id, 'telegram', id, 'stuck', '{}', now(), now() + interval '1 hour' from bot_accounts where external_id = ${person.id}
    returning account_id as id`;
  for (const each of ids) await runner.happen(each, 'session.ended', { reason: 'lost' });
  await stack.sql`update outbox set created_at = now() - interval '25 hours', claimed_until = null where account_id = ${id}`;
  await person.say('/inbox');
  await person.gets('Nothing needs you');
  await settled();
  expect([person.allWith('were dropped').length, person.allWith('session lost')]).toEqual([1, []]);
});
