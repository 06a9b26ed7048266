import { BotError, type ChatAppModule } from '../bots/chat-app.ts';
import { SEND_DEADLINE_MS } from '../outbox/channel.ts';
import { caller } from './api.ts';
import { POLL_SECONDS, poll } from './poll.ts';
import { MAX_CHARACTERS, render } from './render.ts';

export const telegram: ChatAppModule = {
  maxCharacters: MAX_CHARACTERS,
  createClient({ botToken }, apiUrl, log) {
    const call = caller(botToken, apiUrl, SEND_DEADLINE_MS);
    const callAndWait = caller(botToken, apiUrl, POLL_SECONDS * 1000 + SEND_DEADLINE_MS);
    return {
      async identify() {
        const { id, username } = await call((api) => api.getMe());
        return { externalId: String(id), name: username, url: `https://t.me/${username}` };
      },
      async nameOf(senderId) {
        const { username, first_name, last_name } = await call((api) => api.getChat(senderId));
        const name = [first_name, last_name].filter(Boolean).join(' ');
        return username ? `${name} (@${username})` : name;
      },
      async send(conversationId, message) {
        const { text, ...rest } = render(message);
        return String((await call((api) => api.sendMessage(conversationId, text, rest))).message_id);
      },
      async edit(conversationId, messageId, message) {
        const { text, ...rest } = render(message);
        await call((api) => api.editMessageText(conversationId, Number(messageId), text, rest)).catch((error) => {
          if (!(error instanceof BotError && error.message.includes('message is not modified'))) throw error;
        });
      },
      listen: (listener, signal) => poll(callAndWait, log, listener, signal),
    };
  },
};
