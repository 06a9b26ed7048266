import type { WebClient } from '@slack/web-api';
import type { BotUpdate } from '../bots/chat-app.ts';
import { fromEvent } from './updates.ts';

/** Slack itself sends an event again for about this long, and then gives up. */
const FRESH_SECONDS = 6 * 60;
/** Of the newest messages, and of the replies in each thread. */
const LIMIT = 200;

/** Each has the id that its event had, so one that did arrive is known as a repeat. */
export async function readSince(web: WebClient, channel: string, since: Date): Promise<BotUpdate[]> {
  const oldest = (since.getTime() / 1000).toFixed(6);
  const isNew = (ts = '0'): boolean => Number(ts) > Number(oldest);
  const botUserId = String((await web.auth.test()).user_id);
  // A new reply may be under an old message.
  const { messages = [] } = await web.conversations.history({ channel, limit: LIMIT });
  const all: { ts?: string }[] = [...messages];
  for (const { ts = '', latest_reply } of messages) {
    if (!isNew(latest_reply)) continue;
    const thread = await web.conversations.replies({ channel, ts, oldest, limit: LIMIT });
    all.push(...(thread.messages ?? []));
  }
  return all
    .filter(({ ts }) => isNew(ts))
    .sort((a, b) => Number(a.ts) - Number(b.ts))
    .flatMap((message): BotUpdate[] => {
      const update = fromEvent({ ...message, channel, channel_type: 'im' }, botUserId);
      if (update?.type !== 'message') return [];
      return [Date.now() / 1000 - Number(message.ts) < FRESH_SECONDS ? update : { ...update, type: 'missed' }];
    });
}
