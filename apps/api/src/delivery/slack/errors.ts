import { WebAPIHTTPError, WebAPIPlatformError, WebAPIRateLimitedError, WebAPIRequestError } from '@slack/web-api';
import { BotError } from '../bots/chat-app.ts';

/** What Slack's own pages call each token, how it starts, and where an admin finds it. */
export const TOKENS = {
  botToken: { name: 'bot token', prefix: 'xoxb-', page: 'OAuth & Permissions' },
  appToken: { name: 'app-level token', prefix: 'xapp-', page: 'Basic Information' },
};
export type TokenName = keyof typeof TOKENS;

const BAD_TOKEN = new Set([
  'invalid_auth',
  'not_authed',
  'token_revoked',
  'token_expired',
  'account_inactive',
  'not_allowed_token_type',
]);
const NO_WAY_TO_PERSON = new Set([
  'channel_not_found',
  'not_in_channel',
  'is_archived',
  'is_inactive',
  'user_disabled',
  'user_not_found',
  'cannot_dm_bot',
  'restricted_action',
  'restricted_action_read_only_channel',
]);
const BAD_MESSAGE =
  /^(invalid_(blocks|arguments)\w*|msg_\w*too_long|no_text|message_not_found|cant_update_message|edit_window_closed)$/;

export function missingScopes(token: TokenName, scopes: string): BotError {
  const remedy =
    token === 'botToken'
      ? 'Add that under OAuth & Permissions, and reinstall the app.'
      : 'Make one that has it under Basic Information.';
  return new BotError('revoked', `The ${TOKENS[token].name} lacks the scope ${scopes}. ${remedy}`);
}

function rateLimited(seconds: number): BotError {
  const words = `Slack asked the bot to slow down for ${seconds} s. Messages wait, and then go out in order.`;
  return new BotError('rate_limited', words, seconds * 1000);
}

function fromAnswer({ data }: WebAPIPlatformError, token: TokenName): BotError {
  // The SDK puts a body that is not JSON here, whole.
  const code = /^\w{1,60}$/.test(data.error) ? data.error : 'something that is not its API';
  const { name, page } = TOKENS[token];
  if (BAD_TOKEN.has(code)) {
    return new BotError('revoked', `Slack refused the ${name} (${code}). Give a new one, from the app's ${page} page.`);
  }
  if (code === 'missing_scope') {
    return missingScopes(token, 'needed' in data ? String(data.needed) : 'that the manifest lists');
  }
  if (code === 'ratelimited' || code === 'rate_limited') return rateLimited(data.response_metadata?.retryAfter ?? 1);
  if (NO_WAY_TO_PERSON.has(code)) {
    return new BotError(
      'blocked',
      `Slack does not let the bot write to this account (${code}). Send the bot a message.`,
    );
  }
  if (code === 'messages_tab_disabled') {
    return new BotError('unreachable', "The app's Messages tab is off. Turn it on in Slack, under App Home.");
  }
  if (BAD_MESSAGE.test(code)) return new BotError('refused', `Slack refused the message (${code}).`);
  return new BotError('unreachable', `Slack answered with ${code}. Try again later.`);
}

/** Takes only codes from the error, since its words may quote a token, an address or a message. */
export function toBotError(error: unknown, token: TokenName): BotError {
  if (error instanceof BotError) return error;
  if (error instanceof WebAPIRateLimitedError) return rateLimited(error.retryAfter);
  if (error instanceof WebAPIPlatformError) return fromAnswer(error, token);
  if (error instanceof WebAPIHTTPError) {
    return new BotError('unreachable', `Slack answered with status ${error.statusCode}. Try again later.`);
  }
  const original = error instanceof WebAPIRequestError ? error.original : undefined;
  const code =
    original?.name === 'TimeoutError' ? 'no answer in time' : (original?.cause as NodeJS.ErrnoException)?.code;
  return new BotError(
    'unreachable',
    `Slack could not be reached${code ? ` (${code})` : ''}. Check the server's network.`,
  );
}
