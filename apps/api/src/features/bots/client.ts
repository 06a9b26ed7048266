import type { BotRow } from '@farhand/db';
import type { BotTokens, ChatApp } from '@farhand/protocol';
import { type BotClient, BotError, type ChatAppModule } from '../../delivery/bots/chat-app.ts';
import type { InOrg } from '../../platform/context.ts';
import { unseal } from '../../platform/sealed.ts';

/** An app's SDK is loaded only on a server that uses it. */
export async function loadChatApp(app: ChatApp): Promise<ChatAppModule> {
  if (app === 'slack') return (await import('../../delivery/slack/slack.ts')).slack;
  return (await import('../../delivery/telegram/telegram.ts')).telegram;
}

export async function clientFor({ config, log }: InOrg, tokens: BotTokens): Promise<BotClient> {
  return (await loadChatApp(tokens.app)).createClient(tokens, config.chatAppUrls[tokens.app], log);
}

export async function clientOf(ctx: InOrg, bot: BotRow): Promise<BotClient> {
  const tokens = await unseal<BotTokens>(ctx, bot.sealedTokens);
  if (tokens) return clientFor(ctx, tokens);
  throw new BotError('revoked', "Its tokens were stored under another server secret. Give the bot's tokens again.");
}
