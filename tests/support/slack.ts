import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { SLACK_MANIFEST } from '@farhand/protocol';
import { createEmulator } from 'emulate';
import { type WebSocket, WebSocketServer } from 'ws';
import { nodesOf, refusalOf } from './slack-limits.ts';

export type Shown = { id: string; text: string; buttons: string[]; link?: string; edits: number; raw };
type Update = { type: string; payload };
/** What a pair of tokens is of, and what the bot token may do. */
type Grant = { appId: string; teamId: string; scopes: string[] };

const MOST_PEOPLE = 100;
const BOT_USER = 'UFARHAND';
const SCOPE_OF = {
  'chat.postMessage': 'chat:write',
  'chat.update': 'chat:write',
  'conversations.info': 'im:read',
  'conversations.history': 'im:history',
  'conversations.replies': 'im:history',
  'users.info': 'users:read',
  'bots.info': 'users:read',
};

const newId = (letter: string) => letter + randomBytes(5).toString('hex').toUpperCase();

/** Slack escapes three characters, and makes links of addresses. */
function encode(text: string): string {
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return escaped.replace(/https?:\/\/[^\s|]+/g, '<$&>');
}

function shownOf(raw, edits: number): Shown {
  const buttons = nodesOf(raw.blocks).filter(({ type }) => type === 'button');
  const lines = raw.blocks
    .filter(({ type }) => type === 'rich_text')
    .flatMap(({ elements }) => elements.map((line) => line.elements.map(({ text }) => text).join('')));
  return {
    id: raw.ts,
    text: lines.join('\n'),
    buttons: buttons.filter(({ url }) => !url).map(({ text }) => text.text),
    link: buttons.find(({ url }) => url)?.url,
    edits,
    raw,
  };
}

/** The `emulate` package's Web API, behind a front that checks tokens and limits, and a Socket Mode server. */
export async function startSlack() {
  const emulator = await createEmulator({
    service: 'slack',
    port: 0,
    seed: {
      slack: {
        team: { name: 'Acme' },
        users: Array.from({ length: MOST_PEOPLE }, (_, index) => ({ name: `person-${index}` })),
        oauth_apps: [
          {
            name: 'Farhand',
            client_id: 'farhand',
            client_secret: 'unused',
            redirect_uris: [],
            bot_id: 'BFARHAND',
            bot_user_id: BOT_USER,
            bot_name: 'Farhand',
          },
        ],
        tokens: [{ token: 'of-the-bot', type: 'bot', user_id: BOT_USER, bot_id: 'BFARHAND' }],
      },
    },
  });
  async function emulate(method: string, args: Record<string, string> = {}) {
    const url = `${emulator.url.replace('localhost', '127.0.0.1')}/api/${method}`;
    const headers = { authorization: 'Bearer of-the-bot' };
    return (await fetch(url, { method: 'POST', headers, body: new URLSearchParams(args) })).json();
  }
  const { members } = await emulate('users.list', { limit: '1000' });
  const unusedIds: string[] = members.filter(({ name }) => name.startsWith('person-')).map(({ id }) => id);

  const own: Grant = { appId: newId('A'), teamId: newId('T'), scopes: SLACK_MANIFEST.oauth_config.scopes.bot };
  const grants = new Map<string, Grant>();
  const revoked = new Set<string>();
  function newTokens(differences: Partial<Grant> = {}) {
    const grant = { ...own, ...differences };
    const botToken = `xoxb-1234567890-1234567890-${randomBytes(12).toString('hex')}`;
    const appToken = `xapp-1-${grant.appId}-1234567890-${randomBytes(32).toString('hex')}`;
    grants.set(botToken, grant).set(appToken, grant);
    return { app: 'slack' as const, botToken, appToken };
  }

  const shown: Shown[] = [];
  const blocked = new Set<string>();
  const requests: { method: string; args: Record<string, string> }[] = [];
  const tickets = new Map<string, Grant>();
  let limited = { times: 0, seconds: 0 };

  async function write(method: string, args: Record<string, string>) {
    const error = blocked.has(args.channel) ? 'channel_not_found' : refusalOf(method, args);
    if (error) return { ok: false, error };
    const result = await emulate(method, args);
    if (!result.ok) return result;
    const raw = { ...args, ts: result.ts, blocks: result.message.blocks ?? [] };
    const at = shown.findIndex(({ id }) => id === raw.ts);
    if (at < 0) shown.push(shownOf(raw, 0));
    else shown[at] = shownOf(raw, shown[at].edits + 1);
    // An app is told of its own messages too.
    if (at < 0) sendOnce(event({ ...result.message, bot_id: 'BFARHAND', channel: args.channel, channel_type: 'im' }));
    return result;
  }

  /** What people have written, which the emulator is not told of. */
  const written = new Set<Update>();
  /** With `ts`, of that thread. */
  function historyOf({ channel, ts }: Record<string, string>) {
    const all = [
      ...shown.map(({ raw }) => ({ type: 'message', user: BOT_USER, ts: raw.ts, channel: raw.channel })),
      ...[...written].map(({ payload }) => payload.event),
    ].filter((message) => message.channel === channel);
    return all
      .filter(({ thread_ts }) => thread_ts === ts)
      .map((message) => ({ ...message, latest_reply: all.findLast(({ thread_ts }) => thread_ts === message.ts)?.ts }))
      .reverse();
  }

  async function call(method: string, token: string, args: Record<string, string>) {
    const grant = grants.get(token);
    if (!grant) return { ok: false, error: 'invalid_auth' };
    if (revoked.has(token)) return { ok: false, error: 'token_revoked' };
    const isOpen = method === 'apps.connections.open';
    if (isOpen !== token.startsWith('xapp-')) return { ok: false, error: 'not_allowed_token_type' };
    if (isOpen) {
      const path = `/link/?ticket=${randomUUID()}`;
      tickets.set(path, grant);
      return { ok: true, url: `ws://${address}${path}` };
    }
    const needed = SCOPE_OF[method];
    if (needed && !grant.scopes.includes(needed)) return { ok: false, error: 'missing_scope', needed };
    if (method.startsWith('chat.')) return write(method, args);
    if (/history|replies/.test(method)) return { ok: true, messages: historyOf(args) };
    const result = await emulate(method, args);
    if (method === 'auth.test') result.team_id = grant.teamId;
    if (method === 'bots.info' && result.ok) result.bot.app_id = grant.appId;
    return result;
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const sent = await readText(request).catch(() => null);
    if (sent === null) return;
    const [method, args] = [String(request.url).replace('/api/', ''), Object.fromEntries(new URLSearchParams(sent))];
    const token = String(request.headers.authorization).replace('Bearer ', '');
    requests.push({ method, args });
    if (method.startsWith('chat.') && limited.times-- > 0) {
      response.writeHead(429, { 'retry-after': limited.seconds }).end('{"ok":false,"error":"ratelimited"}');
      return;
    }
    const body = JSON.stringify(await call(method, token, args));
    const scopes = grants.get(token)?.scopes.join(',') ?? '';
    response.writeHead(200, { 'content-type': 'application/json', 'x-oauth-scopes': scopes }).end(body);
  }
  const answers: Promise<unknown>[] = [];
  const front = createServer((request, response) => answers.push(answer(request, response)));
  await once(front.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${(front.address() as AddressInfo).port}`;

  /** By envelope id. `to` is the socket that has it and has not acknowledged it. */
  const waiting = new Map<string, { update: Update; to?: WebSocket }>();
  const acknowledged: { update: Update; answer }[] = [];
  const appOf = new WeakMap<WebSocket, string>();
  const sockets = new WebSocketServer({ server: front, verifyClient: ({ req }) => tickets.has(req.url) });
  const open = () => [...sockets.clients].filter((socket) => socket.readyState === socket.OPEN);
  const newest = () => open().findLast((socket) => appOf.get(socket) === own.appId);
  function flush(): void {
    for (const [id, envelope] of waiting) {
      if (envelope.to && open().includes(envelope.to)) continue;
      envelope.to = newest();
      envelope.to?.send(JSON.stringify({ envelope_id: id, ...envelope.update }));
    }
  }
  function deliver(update: Update): Update {
    waiting.set(randomUUID(), { update });
    if (update.payload.event?.user && update.payload.team_id === own.teamId) written.add(update);
    flush();
    return update;
  }
  function sendOnce(update: Update): void {
    newest()?.send(JSON.stringify({ envelope_id: randomUUID(), ...update }));
  }
  function event(fields: object, teamId = own.teamId): Update {
    const event = { type: 'message', ...fields };
    return { type: 'events_api', payload: { type: 'event_callback', team_id: teamId, event_id: newId('Ev'), event } };
  }
  let count = 500_000;
  const newTs = () => `${Math.floor(Date.now() / 1000)}.${++count}`;

  sockets.on('connection', (socket, request) => {
    appOf.set(socket, String(tickets.get(String(request.url))?.appId));
    tickets.delete(String(request.url));
    socket.on('error', () => socket.terminate()).on('close', flush);
    socket.on('message', (frame) => {
      const { envelope_id, payload: answer } = JSON.parse(String(frame));
      const update = waiting.get(envelope_id)?.update;
      if (!update) return;
      waiting.delete(envelope_id);
      acknowledged.push({ update, answer });
      if (answer.response_type !== 'in_channel') return;
      const { user_id: user, channel_id: channel, command, text } = update.payload;
      sendOnce(event({ user, channel, channel_type: 'im', ts: newTs(), text: `${command} ${text}`.trim() }));
    });
    socket.send(JSON.stringify({ type: 'hello', connection_info: { app_id: appOf.get(socket) } }));
    flush();
  });

  function addPerson(name: string) {
    const id = unusedIds.shift();
    if (!id) throw new Error(`The stand-in has only ${MOST_PEOPLE} people.`);
    let channel = '';
    const ready = (async () => {
      await emulate('users.profile.set', {
        user: id,
        profile: JSON.stringify({ display_name: name, real_name: name }),
      });
      channel = (await emulate('conversations.open', { users: id })).channel.id;
    })();
    answers.push(ready);
    let isBlocked = false;

    const message = (text: string, fields: object) => event({ user: id, ts: newTs(), text: encode(text), ...fields });
    function command(text: string, channel_id: string): Update {
      const payload = { team_id: own.teamId, user_id: id, channel_id, trigger_id: randomUUID() };
      return { type: 'slash_commands', payload: { ...payload, command: '/farhand', text: encode(text.slice(1)) } };
    }
    function setBlocked(to: boolean): Promise<void> {
      isBlocked = to;
      const apply = () => void (isBlocked ? blocked.add(channel) : blocked.delete(channel));
      apply();
      return ready.then(apply);
    }
    return {
      id,
      async say(text: string, { replyTo, attachment }: { replyTo?: Shown; attachment?: true } = {}) {
        await ready;
        const isCommand = text.startsWith('/');
        if (isCommand && !replyTo && !attachment) return deliver(command(text, channel));
        const thread = replyTo && { thread_ts: replyTo.id, parent_user_id: BOT_USER };
        const file = attachment && { subtype: 'file_share', files: [{ id: newId('F'), name: 'picture.png' }] };
        // A thread has no slash commands, and Slack's client sends a slash there only after a space.
        return deliver(message(isCommand ? ` ${text}` : text, { channel, channel_type: 'im', ...thread, ...file }));
      },
      async sayInGroup(text: string) {
        await ready;
        if (text.startsWith('/')) return deliver(command(text, 'C0GENERAL'));
        return deliver(message(text, { channel: 'C0GENERAL', channel_type: 'channel' }));
      },
      async press({ raw }: Shown, label: string) {
        await ready;
        const button = nodesOf(raw.blocks).find(({ type, text }) => type === 'button' && text.text === label);
        if (!button) throw new Error(`The message has no button "${label}".`);
        const payload = {
          type: 'block_actions',
          team: { id: own.teamId },
          enterprise: null,
          user: { id },
          container: { type: 'message', channel_id: raw.channel, message_ts: raw.ts },
          actions: [{ ...button, action_ts: newTs() }],
        };
        return deliver({ type: 'interactive', payload });
      },
      repeat: async (update: Update) => deliver(update),
      async edit(update: Update, text: string) {
        const before = update.payload.event;
        const message = { ...before, text: encode(text), edited: { user: id, ts: newTs() } };
        const change = { subtype: 'message_changed', ts: newTs(), message, previous_message: before };
        return deliver(event({ channel, channel_type: 'im', ...change }));
      },
      /** Slack tells an app of neither. Its messages are just refused. */
      block: () => setBlocked(true),
      unblock: () => setBlocked(false),
      messages: () => shown.filter(({ raw }) => raw.channel === channel),
    };
  }

  return {
    /** For the server. */
    env: { FARHAND_SLACK_API_URL: `http://${address}/api` },
    tokens: newTokens(),
    addPerson,
    connections: () => open().length,
    rateLimit(times: number, seconds: number): void {
      limited = { times, seconds };
    },
    /** Every bot token that has been given out so far. */
    revoke(): void {
      for (const token of grants.keys()) if (token.startsWith('xoxb-')) revoked.add(token);
      sendOnce(event({ type: 'tokens_revoked', tokens: { bot: [BOT_USER] } }));
    },
    newTokens,
    /** For tests of what only Slack does. */
    wire: { requests, acknowledged, event, deliver, sockets: open, giveUp: () => waiting.clear() },
    async close() {
      for (const socket of sockets.clients) socket.terminate();
      front.close();
      front.closeAllConnections();
      await Promise.all(answers);
      await emulator.close();
    },
  };
}
export type Slack = Awaited<ReturnType<typeof startSlack>>;
