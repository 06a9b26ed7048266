import { setTimeout as sleep } from 'node:timers/promises';
import type { BotTokens } from '@farhand/protocol';
import { BurstyRateLimiter, RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import type { ChatAppModule } from '../bots/chat-app.ts';
import { readSince } from './history.ts';
import { identify } from './identify.ts';
import { MAX_CHARACTERS, render } from './render.ts';
import { listen } from './socket.ts';
import { withToken } from './web.ts';

/** Slack takes one message a second for a conversation, and short bursts. */
const pace = new BurstyRateLimiter(
  new RateLimiterMemory({ points: 1, duration: 1 }),
  new RateLimiterMemory({ points: 30, duration: 60 }),
);

async function waitForTurn(channel: string): Promise<void> {
  await pace.consume(channel).catch(async ({ msBeforeNext }: RateLimiterRes) => {
    await sleep(msBeforeNext);
    await waitForTurn(channel);
  });
}

export const slack: ChatAppModule<Extract<BotTokens, { app: 'slack' }>> = {
  maxCharacters: MAX_CHARACTERS,
  createClient({ botToken, appToken }, apiUrl, log) {
    const access = { botToken, appToken, apiUrl };
    return {
      identify: () => identify(access),
      listen: (listener, signal) => listen(access, log, listener, signal),
      readSince: (channel, since) => withToken(access, 'botToken', (web) => readSince(web, channel, since)),
      nameOf: (senderId) =>
        withToken(access, 'botToken', async (web) => {
          const { user } = await web.users.info({ user: senderId });
          return user?.profile?.display_name || user?.real_name || user?.name || senderId;
        }),
      send: (channel, message) =>
        withToken(access, 'botToken', async (web) => {
          await waitForTurn(channel);
          return String((await web.chat.postMessage({ channel, ...render(message) })).ts);
        }),
      edit: (channel, ts, message) =>
        withToken(access, 'botToken', async (web) => {
          await web.chat.update({ channel, ts, ...render(message) });
        }),
    };
  },
};
