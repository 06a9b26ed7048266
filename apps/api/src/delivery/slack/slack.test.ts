import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { startSlack } from '../../../../../tests/support/slack.ts';
import { until } from '../../../../../tests/support/wait.ts';
import { slack } from './slack.ts';

const plain = (text: string) => ({ parts: [{ style: 'text', text }] });

async function setUp() {
  const app = await startSlack();
  const lines = [];
  const log = pino({ level: 'trace' }, { write: (line) => lines.push(line) });
  const clientWith = (tokens) => slack.createClient(tokens, app.env.FARHAND_SLACK_API_URL, log);
  const client = clientWith(app.tokens);
  const updates = [];
  const stop = new AbortController();
  onTestFinished(async () => {
    stop.abort();
    await app.close();
  });
  async function connect(onUpdate = async (update) => void updates.push(update), using = client) {
    let isOpen = false;
    const ended = using.listen({ onConnected: () => (isOpen = true), onUpdate }, stop.signal).catch((error) => error);
    await until('the connection', () => isOpen);
    return { ended };
  }
  const ada = app.addPerson('Ada');
  const { channel } = (await ada.say('hello')).payload.event;
  const connection = await connect();
  await until('the first message', () => updates.pop());
  /** What has come in since the last call. Updates keep their order, so nothing is still on its way. */
  async function received() {
    await ada.say('the end');
    await until('the last message', () => updates.at(-1)?.text === 'the end');
    return updates.splice(0).slice(0, -1);
  }
  const direct = (fields, teamId?) =>
    app.wire.deliver(app.wire.event({ channel, channel_type: 'im', user: ada.id, ts: '1.1', ...fields }, teamId));
  return { app, client, clientWith, ada, channel, lines, stop, connect, received, direct, ...connection };
}

test('tests both tokens, and names the one that is wrong', async () => {
  const { app, client, clientWith, ada } = await setUp();
  const { externalId, ...rest } = await client.identify();
  expect(rest).toEqual({ name: 'Farhand in Acme', url: expect.stringContaining(`app=${externalId}&team=T`) });
  expect(await client.nameOf(ada.id)).toBe('Ada');

  const { botToken, appToken } = app.tokens;
  for (const [wrong, words] of [
    [{ botToken: `${botToken}0` }, 'refused the bot token (invalid_auth)'],
    [{ appToken: `${appToken}0` }, 'refused the app-level token (invalid_auth)'],
    [{ botToken: appToken, appToken: botToken }, 'swapped'],
    [{ botToken: botToken.replace('xoxb', 'xoxp') }, 'not the bot token'],
    [{ appToken: `${appToken}\n${appToken}` }, 'not the app-level token'],
    [{ appToken: app.newTokens({ appId: 'A0OTHER' }).appToken }, 'app-level token is of A0OTHER'],
    [app.newTokens({ scopes: ['chat:write', 'users:read', 'im:read'] }), 'lacks the scope commands and im:history'],
  ]) {
    const refusal = { kind: 'revoked', message: expect.stringContaining(words) };
    await expect(clientWith({ ...app.tokens, ...wrong }).identify()).rejects.toMatchObject(refusal);
  }
});

test('text stays text, in the blocks and in the notification', async () => {
  const { client, ada, channel } = await setUp();
  const text = '<!channel> <@U1> <http://x|label> *bold* :tada: `code` ``` &amp;';
  const parts = ['heading', 'text', 'code', 'own'].map((style) => ({ style, text }));
  const id = await client.send(channel, plain(text));
  const [posted] = ada.messages();
  await client.edit(channel, id, { parts });
  expect(ada.messages()).toMatchObject([{ id, text: [text, text, text, text].join('\n'), edits: 1 }]);
  for (const { raw } of [posted, ...ada.messages()]) {
    expect(raw).toMatchObject({ mrkdwn: 'false', parse: 'none', unfurl_links: 'false', unfurl_media: 'false' });
    expect(raw.text).toContain('&lt;!channel&gt; &lt;@U1&gt;');
    expect(raw.text).not.toMatch(/[<>]|:tada:/);
    const leaves = raw.blocks.flatMap(({ elements }) => elements.flatMap((line) => line.elements));
    expect(new Set(leaves.map(({ type }) => type))).toEqual(new Set(['text']));
  }
});

test.for(['x', '&', '語', '🙂', 'say "x"\n'])('the largest message of %j is sent and edited whole', async (unit) => {
  const { client, ada, channel } = await setUp();
  const link = { label: 'Open', url: 'http://127.0.0.1:7070/sessions/1' };
  const buttons = Array.from({ length: 20 }, (_, n) => ({
    label: `${n}`.padEnd(40, 'l'),
    data: `${n}`.padEnd(64, 'd'),
  }));
  const long = `.${unit.repeat((slack.maxCharacters - 60) / unit.length)}`;
  const parts = [long, ...'abcdefghijklmnopqrs'].map((text) => ({ style: 'code', text }));
  await client.edit(channel, await client.send(channel, { parts, buttons, link }), { parts, buttons, link });
  const text = parts.map((part) => part.text).join('\n');
  expect(ada.messages()).toMatchObject([{ text, buttons: buttons.map(({ label }) => label), link: link.url }]);
});

test('what comes in is what the person typed', async () => {
  const { ada, received, direct } = await setUp();
  const said = 'if a < b && c > d, see https://x.test/?a=1&b=2 and write &lt; or <b>';
  await ada.say(said);
  direct({ text: '<http://main.py|main.py> <mailto:a@x.test|a@x.test> <https://x.test/a|the docs> <#C1|dev> <!here>' });
  for (const text of ['/diff a&b', '/', ' /stop', ' /farhand status', '  indented']) await ada.say(text);
  await ada.say('look', { attachment: true });
  const updates = await received();
  expect(updates.map(({ text }) => text)).toEqual([
    said,
    'main.py a@x.test the docs (https://x.test/a) #dev @here',
    ...['/diff a&b', '/help', '/stop', '/status', '  indented', 'look'],
  ]);
  expect(updates.filter((update) => update.hasAttachment)).toMatchObject([{ text: 'look', senderId: ada.id }]);
});

test('a command stays in sight and acts once, and anywhere else gets one private line', async () => {
  const { app, ada, received } = await setUp();
  const command = await ada.say('/diff');
  await ada.sayInGroup('/diff');
  app.wire.deliver({ ...command, payload: { ...command.payload, channel_id: 'D0TWOPEOPLE' } });
  expect([...(await received()), ...(await received())]).toMatchObject([{ text: '/diff' }]);
  const answers = app.wire.acknowledged.filter(({ update }) => update.type === 'slash_commands');
  expect(answers.map(({ answer }) => answer.response_type)).toEqual(['in_channel', 'ephemeral', 'ephemeral']);
});

test('only what people say directly, in this workspace, is an update', async () => {
  const { app, client, ada, channel, received, direct } = await setUp();
  await client.send(channel, { ...plain('from the bot'), link: { label: 'Open', url: 'http://127.0.0.1/' } });
  const message = { user: ada.id, ts: '1.1', text: 'see x.test', edited: { ts: '1.2' } };
  const ignored = [
    await ada.sayInGroup('in a channel'),
    await ada.press(ada.messages()[0], 'Open'),
    direct({ text: 'in a group', channel_type: 'mpim' }),
    direct({ text: 'from another bot', bot_id: 'B1' }),
    direct({ text: 'from another workspace' }, 'T0OTHER'),
    direct({ text: 'pinned a message', subtype: 'pinned_item' }),
    direct({ subtype: 'message_changed', message: { ...message, attachments: [{}] }, previous_message: message }),
  ];
  expect(await received()).toEqual([]);
  expect(app.wire.acknowledged.map(({ update }) => update)).toEqual(expect.arrayContaining(ignored));
});

test('replies, presses and edits keep their ids when they come again', async () => {
  const { client, ada, channel, received, direct } = await setUp();
  const id = await client.send(channel, { ...plain('Run it?'), buttons: [{ label: 'Allow', data: 'a:1' }] });
  const [card] = ada.messages();
  const reply = await ada.say('why?', { replyTo: card });
  const sent = [reply, await ada.press(card, 'Allow'), await ada.edit(reply, 'how?'), await ada.say('/diff')];
  const first = await received();
  expect(first).toMatchObject([
    { type: 'message', text: 'why?', replyTo: id, conversationId: channel },
    { type: 'press', messageId: id, data: 'a:1', senderId: ada.id, conversationId: channel },
    { type: 'edit' },
    { type: 'message', conversationId: channel },
  ]);
  for (const update of sent) await ada.repeat(update);
  expect(await received()).toEqual(first);

  await ada.press(card, 'Allow');
  direct({ text: 'under my own', thread_ts: '1.0', parent_user_id: ada.id });
  const later = await received();
  expect(new Set([...first, ...later].map((update) => update.id)).size).toBe(6);
  expect(later[1]).not.toHaveProperty('replyTo');
});

test('an update that was not stored comes again, and the log has no secret', async () => {
  const { app, ada, ended, connect, received, lines } = await setUp();
  app.wire.sockets()[0].send(JSON.stringify({ type: 'disconnect', reason: 'refresh_requested' }));
  expect(await ended).toBeUndefined();

  await ada.say('private words');
  const failing = await connect(() => Promise.reject(new Error('The database is away.')));
  await until('the failure', () => lines.length > 0);
  app.wire.sockets()[0].terminate();
  expect(await failing.ended).toMatchObject({ kind: 'unreachable' });

  await connect();
  expect(await received()).toMatchObject([{ text: 'private words' }]);
  expect(lines.join()).not.toMatch(/private words|ticket|xoxb|xapp/);
  expect(app.wire.requests.filter(({ method }) => method === 'apps.connections.open')).toHaveLength(3);
});

test('the connection ends with its signal even if storing hangs, and says so when Socket Mode is turned off', async () => {
  const { app, ada, ended, connect, stop } = await setUp();
  app.wire.sockets()[0].send(JSON.stringify({ type: 'disconnect', reason: 'link_disabled' }));
  expect((await ended).message).toContain('Socket Mode is off');
  let isStoring = false;
  const second = await connect(() => new Promise(() => (isStoring = true)));
  await ada.say('never stored');
  await until('the update', () => isStoring);
  stop.abort();
  expect(await second.ended).toBeUndefined();
  await until('the socket to close', () => app.connections() === 0);
});

test('a 429, a person out of reach and a bad message each fail after one try', async () => {
  const { app, client, clientWith, ada, channel } = await setUp();
  app.rateLimit(1, 7);
  await expect(client.send(channel, plain('a'))).rejects.toMatchObject({ kind: 'rate_limited', retryAfterMs: 7000 });
  ada.block();
  await expect(client.send(channel, plain('b'))).rejects.toMatchObject({ kind: 'blocked' });
  ada.unblock();
  await expect(client.edit(channel, '1.1', plain('c'))).rejects.toMatchObject({ kind: 'refused' });
  await expect(clientWith(app.newTokens({ scopes: [] })).send(channel, plain('d'))).rejects.toThrow('scope chat:write');
  expect(app.wire.requests.filter(({ method }) => method.startsWith('chat.'))).toHaveLength(4);
  expect(ada.messages()).toEqual([]);
});

test('a Slack that is down is unreachable', async () => {
  const app = await startSlack();
  await app.close();
  const client = slack.createClient(app.tokens, app.env.FARHAND_SLACK_API_URL, pino({ level: 'silent' }));
  const down = { kind: 'unreachable', message: expect.stringContaining('ECONNREFUSED') };
  await expect(client.identify()).rejects.toMatchObject(down);
  await expect(client.listen({}, new AbortController().signal)).rejects.toMatchObject(down);
});

test("revoking the bot's token ends its connection, and revoking another does not", async () => {
  const { app, client, clientWith, channel, ended, connect, received } = await setUp();
  app.wire.deliver(app.wire.event({ type: 'tokens_revoked', tokens: { oauth: ['U1'] } }));
  app.wire.deliver(app.wire.event({ type: 'app_uninstalled' }, 'T0OTHER'));
  expect(await received()).toEqual([]);
  app.revoke();
  expect(await ended).toMatchObject({ kind: 'revoked', message: expect.stringContaining('bot token') });
  await expect(client.send(channel, plain('a'))).rejects.toMatchObject({ kind: 'revoked' });
  await expect(client.listen({}, new AbortController().signal)).rejects.toMatchObject({ kind: 'revoked' });

  await connect(undefined, clientWith(app.newTokens()));
  expect(await received()).toEqual([]);
});
