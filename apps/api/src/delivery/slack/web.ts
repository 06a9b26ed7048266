import { type Logger, LogLevel, WebClient, type WebClientOptions } from '@slack/web-api';
import { SEND_DEADLINE_MS } from '../outbox/channel.ts';
import { type TokenName, toBotError } from './errors.ts';

/** One bot's tokens, and where Slack's Web API is. */
export type Access = Record<TokenName | 'apiUrl', string>;

const ignore = (): void => {};

/** The SDKs' lines quote messages and the socket's ticket. Each failure that they log also reaches us as an error. */
export const NO_LOG: Logger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  setLevel: ignore,
  setName: ignore,
  getLevel: () => LogLevel.ERROR,
};

/** One try of each request, which ends with `signal`. */
export function webOptions(apiUrl: string, signal: AbortSignal): WebClientOptions {
  return {
    slackApiUrl: apiUrl,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    fetch: (url, init) => fetch(url, { ...init, signal }),
  };
}

/** Runs `work` with one of the tokens. It fails only with a `BotError`. */
export async function withToken<Result>(
  access: Access,
  token: TokenName,
  work: (web: WebClient) => Promise<Result>,
  deadline: AbortSignal = AbortSignal.timeout(SEND_DEADLINE_MS),
): Promise<Result> {
  try {
    return await work(new WebClient(access[token], { ...webOptions(access.apiUrl, deadline), logger: NO_LOG }));
  } catch (error) {
    throw toBotError(error, token);
  }
}
