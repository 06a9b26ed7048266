import { Api } from './api.ts';

/** The HTTP API as a browser calls it: with cookies, and with the headers that one of its windows adds. */
export class CookieClient extends Api {
  readonly #jar: Map<string, string>;
  readonly #headers: Record<string, string>;

  constructor(url: string, jar = new Map<string, string>(), headers: Record<string, string> = {}) {
    super(url);
    this.#jar = jar;
    this.#headers = headers;
  }

  get cookie(): string {
    return [...this.#jar].map((pair) => pair.join('=')).join('; ');
  }

  /** A window of the same browser. */
  window(headers: Record<string, string>): CookieClient {
    return new CookieClient(this.url, this.#jar, headers);
  }

  override async fetch(path: string, init: RequestInit = {}): Promise<Response> {
    const headers = { cookie: this.cookie, ...this.#headers, ...init.headers };
    const response = await super.fetch(path, { ...init, headers });
    for (const line of response.headers.getSetCookie()) this.#jar.set(...line.match(/^([^=]+)=([^;]*)/).slice(1));
    return response;
  }
}

/** A browser that this token signed in. */
export async function signedInBy(api: Api): Promise<CookieClient> {
  const browser = new CookieClient(api.url);
  await browser.post('/v1/sign-in', await api.call('POST /v1/sign-in-links'));
  return browser;
}
