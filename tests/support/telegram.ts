import { randomBytes, randomInt, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

const refusal = (error_code, description, parameters?) => ({ ok: false, error_code, description, parameters });
const badRequest = (why) => refusal(400, `Bad Request: ${why}`);
const ok = (result) => ({ ok: true, result });
const now = () => Math.floor(Date.now() / 1000);
const buttonsOf = (message) => message.reply_markup?.inline_keyboard.flat() ?? [];

/** What Telegram would refuse a message for. */
function faultOf(message) {
  const { text, entities = [], parse_mode } = message;
  if (parse_mode) return 'this stand-in parses no markup';
  if (!text?.trim()) return 'message text is empty';
  if (!text.isWellFormed()) return 'text must be encoded in UTF-8';
  if (text.length > 4096) return 'message is too long';
  if (entities.some(({ offset, length }) => length < 1 || offset + length > text.length)) return 'entity is outside';
  if (buttonsOf(message).length > 100) return 'reply markup is too long';
  for (const { text: label, url, callback_data: data } of buttonsOf(message)) {
    if (!label) return 'text buttons are unallowed in the inline keyboard';
    if (url && /^[^.]*$|^127\.|\.localhost$/.test(new URL(url).hostname)) return 'BUTTON_URL_INVALID';
    if (!url && (!data || Buffer.byteLength(data) > 64)) return 'BUTTON_DATA_INVALID';
  }
}

/** The commands and mentions that Telegram would make tappable: those outside code, of which it heeds 100 entities. */
export function tappableIn({ text, entities = [] }): string[] {
  const code = entities.slice(0, 100).filter(({ type }) => type === 'code' || type === 'pre');
  return [...text.matchAll(/(?<![\p{L}\p{N}_/<>])\/\w{1,64}(?![\w/<>])|(?<![\p{L}\p{N}_])@\w{2,32}\b/gu)]
    .filter(
      ({ 0: found, index }) => !code.some((at) => at.offset < index + found.length && index < at.offset + at.length),
    )
    .map(([found]) => found);
}

/** Telegram's Bot API on loopback, with one bot. */
export async function startTelegram() {
  const bot = { id: randomInt(1e9, 2e9), is_bot: true, first_name: 'Farhand', username: 'farhand_test_bot' };
  const people = new Map();
  const polls = new Set<(answer?) => void>();
  const faults = { limited: 0, seconds: 0, webhook: false };
  const seen = { menu: [], answeredPresses: [], interruptedPolls: 0, offsets: [] };
  let token: string | undefined;
  let unconfirmed = [];
  let repeats = [];
  let lastUpdateId = randomInt(1e8);
  let lastMessageId = 0;

  const endPolls = (answer?) => [...polls].map((end) => end(answer));

  async function push(content) {
    const update = { update_id: ++lastUpdateId, ...content };
    unconfirmed.push(update);
    endPolls();
    return update;
  }

  async function getUpdates({ offset = 0, timeout = 0, limit = 100 }, response) {
    seen.offsets.push(offset);
    if (faults.webhook) return refusal(409, "Conflict: can't use getUpdates method while webhook is active");
    // It is the older poll that Telegram ends.
    seen.interruptedPolls += endPolls(refusal(409, 'Conflict: terminated by other getUpdates request')).length;
    unconfirmed = unconfirmed.filter(({ update_id }) => update_id >= offset);
    if (timeout && !unconfirmed.length && !repeats.length) {
      const answer = await new Promise((resolve) => {
        const timer = setTimeout(end, timeout * 1000);
        function end(answer?) {
          clearTimeout(timer);
          polls.delete(end);
          resolve(answer);
        }
        polls.add(end);
        response.on('close', () => end(ok([])));
      });
      if (answer) return answer;
    }
    const updates = [...repeats, ...unconfirmed].slice(0, limit);
    repeats = [];
    return ok(updates);
  }

  /** For a send or an edit. */
  function write(body, work) {
    const person = people.get(String(body.chat_id));
    if (faults.limited > 0) {
      faults.limited--;
      return refusal(429, `Too Many Requests: retry after ${faults.seconds}`, { retry_after: faults.seconds });
    }
    if (!person) return badRequest('chat not found');
    if (person.hasBlocked) return refusal(403, 'Forbidden: bot was blocked by the user');
    const { chat_id: _, message_id: __, ...content } = body;
    return faultOf(content) ? badRequest(faultOf(content)) : work(person, content);
  }
  const asMessage = ({ chat }, { id, content }) => ({ message_id: id, from: bot, chat, date: now(), ...content });

  const methods = {
    getUpdates,
    getMe: () => ok(bot),
    getChat: ({ chat_id }) =>
      people.has(String(chat_id)) ? ok(people.get(String(chat_id)).chat) : badRequest('chat not found'),
    setMyCommands({ commands }) {
      const isValid = ({ command, description }) => /^[a-z\d_]{1,32}$/.test(command) && /^.{1,256}$/.test(description);
      if (commands.length > 100 || !commands.every(isValid)) return badRequest('BOT_COMMAND_INVALID');
      seen.menu = commands;
      return ok(true);
    },
    answerCallbackQuery: ({ callback_query_id }) => ok(seen.answeredPresses.push(callback_query_id) > 0),
    sendMessage: (body) =>
      write(body, (person, content) => {
        person.received.push({ id: ++lastMessageId, content, edits: 0 });
        return ok(asMessage(person, person.received.at(-1)));
      }),
    editMessageText: (body) =>
      write(body, (person, content) => {
        const message = person.received.find(({ id }) => id === body.message_id);
        if (!message) return badRequest('message to edit not found');
        if (JSON.stringify(message.content) === JSON.stringify(content)) return badRequest('message is not modified');
        return ok(asMessage(person, Object.assign(message, { content, edits: message.edits + 1 })));
      }),
  };

  const server = createServer(async (request, response) => {
    const [, given, method] = /^\/bot([^/]+)\/(\w+)$/.exec(request.url) ?? [];
    const body = await json(request).catch(() => ({}));
    let answer = refusal(404, 'Not Found');
    if (methods[method])
      answer = given === token ? await methods[method](body, response) : refusal(401, 'Unauthorized');
    response.writeHead(answer.error_code ?? 200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  function addPerson(name: string) {
    const from = { id: randomInt(5e9, 6e9), is_bot: false, first_name: name };
    const chat = { id: from.id, type: 'private', first_name: name };
    const person = { chat, received: [], hasBlocked: false };
    people.set(String(from.id), person);
    const message = (more) => ({ message_id: ++lastMessageId, from, chat, date: now(), ...more });
    function setBlocked(hasBlocked) {
      person.hasBlocked = hasBlocked;
      const [old_chat_member, new_chat_member] = [!hasBlocked, hasBlocked].map((is) => ({
        user: bot,
        status: is ? 'kicked' : 'member',
      }));
      return push({ my_chat_member: { chat, from, date: now(), old_chat_member, new_chat_member } });
    }
    return {
      id: String(from.id),
      say(text, { replyTo, attachment }: { replyTo?; attachment?: true } = {}) {
        const content = attachment ? { photo: [{ file_id: randomUUID() }], caption: text || undefined } : { text };
        return push({ message: message({ ...content, reply_to_message: replyTo?.raw }) });
      },
      sayInGroup: (text) => push({ message: message({ text, chat: { id: -100, type: 'group', title: 'Team' } }) }),
      async press({ raw }, label) {
        const data = buttonsOf(raw).find(({ text }) => text === label)?.callback_data;
        if (!data) throw new Error(`The message has no button "${label}".`);
        return push({ callback_query: { id: randomUUID(), from, message: raw, chat_instance: '1', data } });
      },
      async repeat(update) {
        repeats.push(update);
        endPolls();
      },
      edit: (update, text) => push({ edited_message: { ...update.message, text, edit_date: now() } }),
      block: () => setBlocked(true),
      unblock: () => setBlocked(false),
      messages: () =>
        person.received.map((received) => {
          const raw = asMessage(person, received);
          return {
            id: String(received.id),
            text: raw.text,
            buttons: buttonsOf(raw).flatMap(({ text, url }) => (url ? [] : text)),
            // A link that cannot be a button is the last line.
            link: buttonsOf(raw).find(({ url }) => url)?.url ?? /\n\n.+: (https?:\/\/\S+)$/.exec(raw.text)?.[1],
            edits: received.edits,
            raw,
          };
        }),
    };
  }

  function revoke() {
    token = undefined;
    endPolls(refusal(401, 'Unauthorized'));
  }
  function newTokens() {
    revoke();
    token = `${bot.id}:A${randomBytes(26).toString('base64url').slice(1)}`;
    return { app: 'telegram' as const, botToken: token };
  }

  const telegram = {
    env: { FARHAND_TELEGRAM_API_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}` },
    tokens: newTokens(),
    addPerson,
    connections: () => polls.size,
    rateLimit: (times: number, seconds: number) => void Object.assign(faults, { limited: times, seconds }),
    revoke,
    /** The earlier token stops working, as at BotFather. */
    newTokens() {
      telegram.tokens = newTokens();
      return telegram.tokens;
    },
    close: () => void server.close().closeAllConnections(),
    // The rest is only Telegram's.
    seen,
    push,
    endPolls: (answer?) => void endPolls(answer),
    unconfirmed: () => unconfirmed.length,
    setWebhook(isSet: boolean) {
      faults.webhook = isSet;
      if (isSet) endPolls(refusal(409, 'Conflict: terminated by setWebhook request'));
    },
  };
  return telegram;
}
