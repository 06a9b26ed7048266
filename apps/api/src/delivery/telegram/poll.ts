import { CHAT_COMMANDS } from '@farhand/protocol';
import type { Logger } from 'pino';
import { BotError, type Listener } from '../bots/chat-app.ts';
import type { Call } from './api.ts';
import { toBotUpdate, UPDATE_TYPES } from './updates.ts';

/** How long Telegram keeps a poll open while it has nothing. */
export const POLL_SECONDS = 25;

/** A tap in the menu sends the bare command, and a bare `/start` is how Telegram opens a bot. */
const MENU = CHAT_COMMANDS.filter(({ name }) => name !== 'start').map(({ name, summary }) => ({
  command: name,
  description: summary,
}));

/** Long polling. Telegram sends an update again until a poll asks for those after it. */
export async function poll(call: Call, log: Logger, listener: Listener, signal: AbortSignal): Promise<void> {
  const beside = (what: string, request: Parameters<Call>[0]): void =>
    void call(request).catch((err: unknown) => log.warn({ err }, `${what} in Telegram failed`));
  let offset: number | undefined;
  let isConnected = false;
  try {
    while (!signal.aborted) {
      // The first is answered at once, which shows that the connection works.
      const options = { offset, timeout: isConnected ? POLL_SECONDS : 0, allowed_updates: UPDATE_TYPES };
      const updates = await call((api) => api.getUpdates(options), signal);
      if (!isConnected) {
        isConnected = true;
        listener.onConnected();
        beside('setting the menu', (api) => api.setMyCommands(MENU));
      }
      // After a quiet week Telegram starts from a random id, and an old offset would drop what is below it.
      offset = undefined;
      for (const update of updates) {
        if (signal.aborted) return;
        const ours = toBotUpdate(update);
        if (ours) await listener.onUpdate(ours);
        offset = update.update_id + 1;
        const press = update.callback_query;
        if (press) beside('answering a button', (api) => api.answerCallbackQuery(press.id));
      }
    }
  } catch (err) {
    if (signal.aborted) return;
    if (err instanceof BotError) throw err;
    log.error({ err }, 'storing an update from Telegram failed');
    throw new BotError('unreachable', 'A message could not be stored. Telegram keeps it, and it is tried again.');
  }
}
