import { GrammyError, HttpError } from 'grammy';
import { BotError } from '../bots/chat-app.ts';

const NEW_TOKEN = "Get the bot's token from @BotFather, and give it in Settings.";

export function malformedToken(): BotError {
  return new BotError('revoked', `That is no Telegram token, which looks like 123456:ABC-def. ${NEW_TOKEN}`);
}

/** The token is in each request's address, which a network error may quote. So the result has no `cause`. */
export function toBotError(error: unknown, token: string): BotError {
  if (!(error instanceof GrammyError)) {
    const { cause } = (error instanceof HttpError ? error.error : {}) as { cause?: { code?: string } };
    const why = cause?.code ?? 'no answer that could be read';
    return new BotError('unreachable', `Telegram could not be reached (${why}). Check the server's network.`);
  }
  const said = String(error.description).replaceAll(token, '[token]').slice(0, 200);
  switch (error.error_code) {
    case 400:
    case 413:
      return new BotError('refused', `Telegram refused it: ${said}`);
    case 401:
    case 404:
      return new BotError('revoked', `Telegram does not accept the token. ${NEW_TOKEN}`);
    case 403:
      return new BotError(
        'blocked',
        /deactivated/i.test(said)
          ? 'This Telegram account was deleted. Link another.'
          : 'The bot is blocked in Telegram. Unblock it there to get its messages again.',
      );
    case 409:
      return new BotError(
        'conflict',
        /webhook/i.test(said)
          ? "Telegram sends this bot's messages to a webhook. Remove that with deleteWebhook, or make a bot only for Farhand."
          : "Another program is reading this bot's messages. Stop it, or revoke the token at @BotFather and give the new one.",
      );
    case 429: {
      const seconds = error.parameters.retry_after ?? 1;
      const text = `Telegram is limiting this bot, and asked it to wait ${seconds} s. It goes on by itself.`;
      return new BotError('rate_limited', text, seconds * 1000);
    }
    default:
      return new BotError('unreachable', `Telegram failed (${said}). It is tried again.`);
  }
}
