import type { AuthTestResponse } from '@slack/web-api';
import { z } from 'zod';
import { BotError, type BotUpdate } from '../bots/chat-app.ts';
import { fromCommand, fromEvent, fromPress, SlashCommand } from './updates.ts';
import { type Access, withToken } from './web.ts';

/** What an envelope comes to. `answer` goes back with its acknowledgement. */
export interface Received {
  update?: BotUpdate;
  answer?: { response_type: 'in_channel' | 'ephemeral'; text?: string };
}

const WithId = z.object({ id: z.string() }).nullish();
/** Events and slash commands name their workspace in one way, and presses in another. */
const Origin = z.object({
  team_id: z.string().nullish(),
  team: WithId,
  enterprise_id: z.string().nullish(),
  enterprise: WithId,
});

/** The socket has the events of every workspace that has the app. Those of one enterprise share their direct messages. */
function isOurs(body: unknown, self: AuthTestResponse): boolean {
  const origin = Origin.safeParse(body).data;
  const [team, enterprise] = [origin?.team_id ?? origin?.team?.id, origin?.enterprise_id ?? origin?.enterprise?.id];
  return team === self.team_id || (Boolean(enterprise) && enterprise === self.enterprise_id);
}

/** A command looks the same in two people's direct messages, but there Slack shows the bot no such conversation. */
async function isSaidToBot(access: Access, { channel_id, user_id }: SlashCommand): Promise<boolean> {
  if (!channel_id.startsWith('D')) return false;
  try {
    const { channel } = await withToken(access, 'botToken', (web) => web.conversations.info({ channel: channel_id }));
    return channel?.is_im === true && 'user' in channel && channel.user === user_id;
  } catch (error) {
    if (error instanceof BotError && error.kind === 'blocked') return false;
    throw error;
  }
}

async function receiveCommand(access: Access, command: SlashCommand): Promise<Received> {
  // With this answer, Slack leaves what the person typed in the conversation.
  if (await isSaidToBot(access, command))
    return { update: fromCommand(command), answer: { response_type: 'in_channel' } };
  return { answer: { response_type: 'ephemeral', text: 'This works only in your direct messages with the app.' } };
}

export interface Envelope {
  type: string;
  body?: { event?: { type?: string } };
}

export async function receive(access: Access, self: AuthTestResponse, { type, body }: Envelope): Promise<Received> {
  if (!isOurs(body, self)) return {};
  if (type === 'slash_commands') return receiveCommand(access, SlashCommand.parse(body));
  if (type === 'interactive') return { update: fromPress(body) };
  if (body?.event?.type === 'tokens_revoked' || body?.event?.type === 'app_uninstalled') {
    // It may be about a person's token, or one that the bot had before. If it is about this one, the test fails.
    await withToken(access, 'botToken', (web) => web.auth.test());
  }
  return { update: fromEvent(body?.event, String(self.user_id)) };
}
