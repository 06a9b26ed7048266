import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { SocketModeClient } from '@slack/socket-mode';
import type { AuthTestResponse } from '@slack/web-api';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { BotError, type Listener } from '../bots/chat-app.ts';
import { SEND_DEADLINE_MS } from '../outbox/channel.ts';
import { toBotError } from './errors.ts';
import { type Envelope, receive } from './receive.ts';
import { type Access, NO_LOG, webOptions, withToken } from './web.ts';

type Delivery = Envelope & { ack(answer?: object): Promise<void> };

/** An envelope past this many is not acknowledged, so Slack sends it again. */
const MAX_WAITING = 1000;
/** Slack sends a press or a command only once, so a socket that is closing first answers what it has. */
const LAST_ANSWERS_MS = 1000;

const broken = (): BotError =>
  new BotError('unreachable', "The connection to Slack broke. Check the server's network.");

/** The SDK tells of a close that Slack asked for and of a broken socket in the same way, so the reason is read here. */
function disconnectReason(frame: unknown): string | undefined {
  if (typeof frame !== 'string' || !/"type":\s*"disconnect"/.test(frame)) return undefined;
  return /"reason":\s*"(\w+)"/.exec(frame)?.[1];
}

/** Holds one Socket Mode connection. */
export async function listen(access: Access, log: Logger, listener: Listener, signal: AbortSignal): Promise<void> {
  // The first reason to end is kept. It is a `BotError` if the connection failed.
  const ending = new AbortController();
  const over = AbortSignal.any([signal, ending.signal]);
  if (over.aborted) return;
  const ended = once(over, 'abort');
  const end = (error?: BotError): void => ending.abort(error);
  const tooSlow = setTimeout(() => end(broken()), SEND_DEADLINE_MS);

  const socket = new SocketModeClient({
    appToken: access.appToken,
    autoReconnectEnabled: false,
    logger: NO_LOG,
    clientOptions: webOptions(access.apiUrl, over),
  });
  socket.on('disconnected', () => end(broken()));
  socket.on('ws_message', (frame: unknown) => {
    const reason = disconnectReason(frame);
    if (reason === 'link_disabled')
      end(new BotError('unreachable', "Socket Mode is off. Turn it on in the app's settings."));
    else if (reason) end();
  });

  // One at a time, so that they are stored in the order in which they were sent.
  const inOrder = pLimit(1);
  async function take(self: AuthTestResponse, delivery: Delivery): Promise<void> {
    try {
      const { update, answer } = await receive(access, self, delivery);
      if (update) await listener.onUpdate(update);
      await delivery.ack(answer);
    } catch (error) {
      if (error instanceof BotError && error.kind === 'revoked') end(error);
      else log.warn({ err: error }, 'an update from Slack was not acknowledged');
    }
  }
  async function open(): Promise<void> {
    const self = await withToken(access, 'botToken', (web) => web.auth.test(), over);
    socket.on('slack_event', (delivery: Delivery) => {
      if (inOrder.pendingCount < MAX_WAITING) void inOrder(take, self, delivery);
      else log.warn('too many updates from Slack are waiting, so one was not acknowledged');
    });
    await socket.start();
    clearTimeout(tooSlow);
    if (!over.aborted) listener.onConnected();
  }
  open().catch((error) => end(toBotError(error, 'appToken')));

  await ended;
  clearTimeout(tooSlow);
  socket.removeAllListeners('slack_event');
  await Promise.race([inOrder(() => {}), sleep(LAST_ANSWERS_MS, undefined, { ref: false })]);
  await socket.disconnect();
  if (over.reason instanceof BotError) throw over.reason;
}
