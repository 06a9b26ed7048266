import { Api } from 'grammy';
import { malformedToken, toBotError } from './errors.ts';

/** Anything else would change the address that it is put in. */
const TOKEN = /^\d+:[\w-]+$/;

/** Makes one request, and fails only with a `BotError`. */
export type Call = <Result>(request: (api: Api) => Promise<Result>, signal?: AbortSignal) => Promise<Result>;

export function caller(token: string, apiRoot: string, deadlineMs: number): Call {
  return async (request, signal) => {
    if (!TOKEN.test(token)) throw malformedToken();
    const ended = new AbortController();
    const end = (): void => ended.abort();
    if (signal?.aborted) end();
    signal?.addEventListener('abort', end);
    const api = new Api(token, {
      apiRoot,
      timeoutSeconds: deadlineMs / 1000,
      // grammy's own fetch knows grammy's own signal by its class's name, which a bundler changes.
      fetch: (url: string, init: RequestInit) => fetch(url, { ...init, signal: ended.signal }),
    });
    try {
      return await request(api);
    } catch (error) {
      throw toBotError(error, token);
    } finally {
      signal?.removeEventListener('abort', end);
      end();
    }
  };
}
