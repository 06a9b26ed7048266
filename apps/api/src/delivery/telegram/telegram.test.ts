import { inspect } from 'node:util';
import { pino } from 'pino';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startTelegram, tappableIn } from '../../../../../tests/support/telegram.ts';
import { telegram } from './telegram.ts';

const text = (words, style = 'text') => ({ parts: [{ style, text: words }] });
const CARD = { ...text('Run it?'), buttons: ['Allow', 'Deny'].map((label) => ({ label, data: `do:${label}` })) };

async function setUp() {
  const app = await startTelegram();
  const log = pino({ level: 'silent' });
  const clientWith = (tokens) => telegram.createClient(tokens, app.env.FARHAND_TELEGRAM_API_URL, log);
  const [client, ada, stop] = [clientWith(app.tokens), app.addPerson('Ada'), new AbortController()];
  onTestFinished(() => {
    stop.abort();
    app.close();
  });
  const updates = [];
  /** Resolves with the error, if there is one. */
  const listen = (onUpdate = async (update) => void updates.push(update)) =>
    client.listen({ onConnected() {}, onUpdate }, stop.signal).catch((error) => error);
  async function received() {
    listen();
    await expect.poll(app.connections, { interval: 10 }).toBe(1);
    return updates;
  }
  async function show(message) {
    await client.send(ada.id, message);
    return ada.messages().at(-1);
  }
  return { app, client, clientWith, ada, stop, listen, received, show };
}

describe('what goes to Telegram', () => {
  it('says whose the token is, and who a person is', async () => {
    const { app, client, ada } = await setUp();
    expect(await client.identify()).toEqual({
      externalId: app.tokens.botToken.split(':')[0],
      name: 'farhand_test_bot',
      url: 'https://t.me/farhand_test_bot',
    });
    expect(await client.nameOf(ada.id)).toBe('Ada');
  });

  it.for(['text', 'heading', 'code'])('shows markup in %s as it is written, with nothing to tap', async (style) => {
    const { show } = await setUp();
    const words = '😀 <b>x</b> *y* [a](https://a.example) /push (/end) @someone é\n/undo@farhand_test_bot';
    const { raw } = await show(text(words, style));
    expect(raw).toMatchObject({ text: words, link_preview_options: { is_disabled: true } });
    expect(tappableIn({ text: words })).toContain('/push');
    expect(tappableIn(raw)).toEqual([]);
  });

  it('leaves nothing to tap in the fullest message, which has more such words than Telegram has entities', async () => {
    const { show } = await setUp();
    const link = { label: 'Open', url: 'http://localhost:7777/sessions/1' };
    const length = Math.floor((telegram.maxCharacters - link.label.length - link.url.length) / 20);
    const parts = Array(20).fill({ style: 'heading', text: 'so /end @me '.repeat(20).slice(0, length) });
    const { raw } = await show({ parts, link });
    expect(raw.text).toContain(parts.map((part) => part.text).join('\n\n'));
    expect(tappableIn(raw)).toEqual([]);
  });

  it("lets Farhand's own commands be tapped, and leaves an address whole", async () => {
    const { show } = await setUp();
    expect(tappableIn((await show(text('Try /inbox [@repo]', 'own'))).raw)).toEqual(['/inbox']);
    expect((await show(text('See https://github.com/a/b/pull/1 and/or a@b.example'))).raw.entities).toEqual([]);
  });

  it('sends text that was cut within a character', async () => {
    const { show } = await setUp();
    expect((await show(text('cut \ud83d'))).text).toBe('cut \ufffd');
  });

  it.for([
    ['https://farhand.example.com/s/1', false],
    ['http://127.0.0.1:7777/s/1', true],
    ['http://localhost:7777/s/1', true],
    ['http://app.localhost:7777/s/1', true],
    ['http://[::1]:7777/s/1', true],
    ['http://laptop:7777/s/1', true],
  ])('links to %s', async ([url, isInText]) => {
    const { show } = await setUp();
    const shown = await show({ ...CARD, link: { label: 'Open', url } });
    expect(shown).toMatchObject({ link: url, buttons: ['Allow', 'Deny'] });
    expect(shown.text.includes(url)).toBe(isInText);
  });

  it('takes the buttons away in an edit, which may be repeated', async () => {
    const { client, ada, show } = await setUp();
    const { id } = await show(CARD);
    await client.edit(ada.id, id, text('Allowed'));
    await client.edit(ada.id, id, text('Allowed'));
    expect(ada.messages()).toMatchObject([{ id, text: 'Allowed', buttons: [], edits: 1 }]);
    await expect(client.edit(ada.id, '999', text('Gone'))).rejects.toMatchObject({ kind: 'refused' });
  });

  it('names each failure, and never the token', async () => {
    const { app, client, clientWith, ada } = await setUp();
    const errors = [];
    const fail = async (through = client) => errors.push(await through.send(ada.id, CARD).catch((error) => error));
    app.rateLimit(1, 7);
    await fail();
    await ada.block();
    await fail();
    await fail(clientWith({ app: 'telegram', botToken: `${app.tokens.botToken}/getMe?` }));
    app.revoke();
    await fail();
    app.close();
    await fail();
    expect(errors.map(({ kind }) => kind)).toEqual(['rate_limited', 'blocked', 'revoked', 'revoked', 'unreachable']);
    expect(errors[0].retryAfterMs).toBe(7000);
    expect(inspect(errors, { depth: null })).not.toContain(app.tokens.botToken);
  });
});

describe('what comes from Telegram', () => {
  it('is each kind of update from a private chat, and nothing else', async () => {
    const { app, ada, received, show } = await setUp();
    const card = await show(CARD);
    const first = await ada.say('hello');
    await ada.sayInGroup('hello all');
    await app.push({ message: { ...first.message, from: { ...first.message.from, is_bot: true } } });
    await app.push({ message: { ...first.message, text: undefined, pinned_message: card.raw } });
    await ada.say('yes', { replyTo: card });
    await ada.say('and', { replyTo: { raw: first.message } });
    await ada.say('look', { attachment: true });
    const link = { type: 'text_link', offset: 0, length: 3, url: 'https://a.example/' };
    await app.push({ message: { ...first.message, entities: [link], text: 'see it' } });
    const press = await ada.press(card, 'Deny');
    await ada.edit(first, 'hullo');
    await ada.block();
    await ada.unblock();
    const from = { id: expect.any(String), senderId: ada.id, conversationId: ada.id };
    expect(await received()).toEqual(
      [
        { type: 'message', text: 'hello', id: String(first.update_id) },
        { type: 'message', text: 'yes', replyTo: card.id },
        { type: 'message', text: 'and' },
        { type: 'message', text: 'look', hasAttachment: true },
        { type: 'message', text: 'see (https://a.example/) it' },
        { type: 'press', messageId: card.id, data: 'do:Deny' },
        { type: 'edit' },
        { type: 'blocked' },
        { type: 'unblocked' },
      ].map((update) => ({ ...from, ...update })),
    );
    expect(app.unconfirmed()).toBe(0);
    await expect.poll(() => app.seen.answeredPresses).toEqual([press.callback_query.id]);
    await expect.poll(() => app.seen.menu).toContainEqual({ command: 'inbox', description: 'Show what needs you' });
  });

  it("has commands as the chat knows them, and tells a link's code from a prompt", async () => {
    const { ada, received } = await setUp();
    const cases = {
      '/inbox@farhand_test_bot @demo': '/inbox @demo',
      '/start': '/help',
      '/start BCDF-GHJK-LMNP': 'BCDF-GHJK-LMNP',
      '/start refactor': '/start refactor',
      '/start fix the build': '/start fix the build',
      '/start @demo': '/start @demo',
      '/start —worktree': '/start --worktree',
      '/tmp/a@b is full —really': '/tmp/a@b is full —really',
    };
    for (const typed of Object.keys(cases)) await ada.say(typed);
    expect((await received()).map((update) => update.text)).toEqual(Object.values(cases));
  });

  it('comes again if it could not be stored', async () => {
    const { ada, listen, received } = await setUp();
    await ada.say('keep me');
    expect(await listen(() => Promise.reject(new Error('no database')))).toMatchObject({ kind: 'unreachable' });
    expect(await received()).toMatchObject([{ text: 'keep me' }]);
  });

  it('is not dropped if its id is lower than the last, as after a quiet week', async () => {
    const { app, ada, received } = await setUp();
    const { message } = await ada.say('before');
    const updates = await received();
    app.endPolls();
    await expect.poll(app.connections).toBe(1);
    await app.push({ update_id: 1, message: { ...message, text: 'after' } });
    await expect.poll(() => updates.map((update) => update.text)).toEqual(['before', 'after']);
    await expect.poll(() => app.seen.offsets.slice(0, 3)).toEqual([0, Number(updates[0].id) + 1, 0]);
  });

  it('ends with the remedy when another program polls, a webhook is set or the token is revoked', async () => {
    const { app, listen } = await setUp();
    const first = listen();
    await expect.poll(app.connections).toBe(1);
    const second = listen();
    expect(await first).toMatchObject({ kind: 'conflict', message: expect.stringContaining('Another program') });
    app.setWebhook(true);
    expect(await second).toMatchObject({ kind: 'conflict', message: expect.stringContaining('deleteWebhook') });
    app.revoke();
    expect(await listen()).toMatchObject({ kind: 'revoked' });
  });

  it('closes its poll when it is told to stop', async () => {
    const { app, listen, stop } = await setUp();
    const ended = listen();
    await expect.poll(app.connections).toBe(1);
    stop.abort();
    expect(await ended).toBeUndefined();
    await expect.poll(app.connections, { timeout: 10_000 }).toBe(0);
  });
});
