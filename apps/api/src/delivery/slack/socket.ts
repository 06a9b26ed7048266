import { SocketModeClient } from '@slack/socket-mode';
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

const broken = (): BotError =>
  new BotError('unreachable', "The connection to Slack broke. Check the server's network.");

/** The SDK tells of a close that Slack asked for and of a broken socket in the same way, so the reason is read here. */
function disconnectReason(frame: unknown): string | undefined {
  if (typeof frame !== 'string' || !/"type":\s*"disconnect"/.test(frame)) return undefined;
  return /"reason":\s*"(\w+)"/.exec(frame)?.[1];
}

/** Holds one Socket Mode connection. */
export async function listen(access: Access, log: Logger, listener: Listener, signal: AbortSignal): Promise<void> {
  const opening = AbortSignal.any([signal, AbortSignal.timeout(SEND_DEADLINE_MS)]);
  const self = await withToken(access, 'botToken', (web) => web.auth.test(), opening).catch((error: BotError) => {
    if (!signal.aborted) throw error;
  });
  if (!self || signal.aborted) return;

  const socket = new SocketModeClient({
    appToken: access.appToken,
    autoReconnectEnabled: false,
    logger: NO_LOG,
    clientOptions: webOptions(access.apiUrl, opening),
  });
  let end: (error?: BotError) => void = () => {};
  const ended = new Promise<BotError | undefined>((resolve) => {
    end = resolve;
  });

  const take = async (delivery: Delivery): Promise<void> => {
    try {
      const { update, answer } = await receive(access, self, delivery);
      if (update) await listener.onUpdate(update);
      await delivery.ack(answer);
    } catch (error) {
      if (error instanceof BotError && error.kind === 'revoked') end(error);
      else log.warn({ err: error }, 'an update from Slack was not acknowledged');
    }
  };
  // One at a time, so that they are stored in the order in which they were sent.
  const inOrder = pLimit(1);
  socket.on('slack_event', (delivery: Delivery) => {
    if (inOrder.pendingCount < MAX_WAITING) void inOrder(take, delivery);
    else log.warn('too many updates from Slack are waiting, so one was not acknowledged');
  });
  socket.on('ws_message', (frame: unknown) => {
    const reason = disconnectReason(frame);
    if (reason === 'link_disabled')
      end(new BotError('unreachable', "Socket Mode is off. Turn it on in the app's settings."));
    else if (reason) end();
  });
  socket.on('disconnected', () => end(broken()));
  const stop = (): void => end();
  signal.addEventListener('abort', stop);
  const tooSlow = setTimeout(() => end(broken()), SEND_DEADLINE_MS);
  socket.start().then(
    () => {
      clearTimeout(tooSlow);
      listener.onConnected();
    },
    (error) => end(toBotError(error, 'appToken')),
  );

  const error = await ended;
  clearTimeout(tooSlow);
  signal.removeEventListener('abort', stop);
  socket.removeAllListeners('slack_event');
  // Slack sends a press or a command only once, so what has come is still stored.
  await inOrder(() => {});
  await socket.disconnect();
  if (error) throw error;
}
