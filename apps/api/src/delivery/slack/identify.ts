import { SLACK_MANIFEST } from '@farhand/protocol';
import { type BotClient, BotError } from '../bots/chat-app.ts';
import { SEND_DEADLINE_MS } from '../outbox/channel.ts';
import { missingScopes, TOKENS, type TokenName } from './errors.ts';
import { type Access, withToken } from './web.ts';

function checkShapes(access: Access): void {
  if (access.botToken.startsWith(TOKENS.appToken.prefix) && access.appToken.startsWith(TOKENS.botToken.prefix)) {
    throw new BotError('revoked', 'The two tokens are swapped. The bot token is the one that starts with xoxb-.');
  }
  for (const token of Object.keys(TOKENS) as TokenName[]) {
    const { name, prefix, page } = TOKENS[token];
    if (access[token].startsWith(prefix) && /^[\w-]+$/.test(access[token])) continue;
    const shape = `it is one word that starts with ${prefix}`;
    throw new BotError('revoked', `That is not the ${name}: ${shape}. Copy it from the app's ${page} page.`);
  }
}

/** The id is the app's, and not its bot's in one workspace, since an app's socket has the events of them all. */
export async function identify(access: Access): ReturnType<BotClient['identify']> {
  checkShapes(access);
  const deadline = AbortSignal.timeout(SEND_DEADLINE_MS);
  const auth = await withToken(access, 'botToken', (web) => web.auth.test(), deadline);
  const granted = auth.response_metadata?.scopes;
  const missing = SLACK_MANIFEST.oauth_config.scopes.bot.filter((scope) => granted && !granted.includes(scope));
  if (missing.length > 0) throw missingScopes('botToken', missing.join(' and '));

  const { bot } = await withToken(access, 'botToken', (web) => web.bots.info({ bot: auth.bot_id }), deadline);
  if (!bot?.app_id) throw new BotError('revoked', "The bot token is no Slack app's. Make an app from the manifest.");
  await withToken(access, 'appToken', (web) => web.apps.connections.open(), deadline);
  const appOfAppToken = /^xapp-\d+-(A[A-Z\d]+)-/.exec(access.appToken)?.[1] ?? bot.app_id;
  if (appOfAppToken !== bot.app_id) {
    const apps = `The bot token is of the Slack app ${bot.app_id}, and the app-level token is of ${appOfAppToken}.`;
    throw new BotError('revoked', `${apps} Copy both from the same app.`);
  }
  const url = `https://slack.com/app_redirect?app=${bot.app_id}&team=${auth.team_id}`;
  return { externalId: bot.app_id, name: `${bot.name} in ${auth.team}`, url };
}
