// The session page imports this, so of the routes' specs it takes only their types.
import { type ErrorBody, Failure, type Page, type RouteName, splitRoute } from '@farhand/protocol';
import type { Address, Answer, Argument, CallOptions, Input, Item, ListRoute } from './types.ts';

/** As much of a `Response` as is read. */
export type Answered = Pick<Response, 'ok' | 'status' | 'json'> & { headers: Pick<Headers, 'get'> };

export interface ClientOptions {
  /** The server's address, with no trailing slash. */
  url: string;
  /** For every request, such as its `authorization`. */
  headers?(): Record<string, string>;
  /** For a call that has no `signal` of its own. */
  deadlineMs(method: string, route: RouteName): number;
  fetch?(url: string, init: RequestInit): Promise<Answered>;
  /** A successful answer that fails this counts as no answer of Farhand's. See `fitsSpec`. */
  check?(route: RouteName, answer: unknown, response: Answered): boolean | Promise<boolean>;
}

/** Nothing answered, or something other than Farhand did, such as a proxy. The request may have been carried out. */
export class Unreachable extends Failure {
  /** The status of the answer, if there was one. */
  readonly status: number | undefined;

  constructor(status: number | undefined, cause?: unknown) {
    super('unavailable', 'The server is unreachable. Check your connection, and that Farhand is running.', { cause });
    this.status = status;
  }
}

/** The input of any route, as `send` gets it. */
export type AnyInput = CallOptions & { query?: unknown; body?: unknown; file?: ArrayBuffer };

/** The HTTP API. A call names its route as the manual does: `client.call('GET /v1/sessions/{id}', { id })`. */
export class Client {
  readonly url: string;
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.url = options.url;
    this.#options = options;
  }

  /** Rejects with the server's own `Failure`, or with `Unreachable`. */
  call<Name extends RouteName>(route: Name, ...[input]: Argument<Input<Name>>): Promise<Answer<Name>> {
    return this.send(route, input ?? {}) as Promise<Answer<Name>>;
  }

  /** The items of every page. */
  async list<Name extends ListRoute>(route: Name, ...[input]: Argument<Input<Name>>): Promise<Item<Name>[]> {
    const given: AnyInput = input ?? {};
    const items: Item<Name>[] = [];
    for (let query = given.query as object | undefined; ; ) {
      const page = (await this.send(route, { ...given, query })) as Page<Item<Name>>;
      items.push(...page.items);
      if (page.next === null) return items;
      query = { ...query, after: page.next };
    }
  }

  /** For a socket, a stream or a download. */
  urlOf<Name extends RouteName>(route: Name, ...[address]: Argument<Address<Name>>): URL {
    return this.#urlOf(route, address ?? {});
  }

  /** Every request goes through here, so a subclass can watch requests or reword their failures. */
  protected async send(route: RouteName, input: AnyInput): Promise<unknown> {
    const { fetch: request = fetch, headers, deadlineMs, check } = this.#options;
    const { method } = splitRoute(route);
    const isJson = input.body !== undefined;
    const response = await request(this.#urlOf(route, input).href, {
      method,
      headers: { ...(isJson && { 'content-type': 'application/json' }), ...(input.headers ?? headers?.()) },
      body: isJson ? JSON.stringify(input.body) : input.file,
      signal: input.signal ?? AbortSignal.timeout(deadlineMs(method, route)),
    }).catch((cause: unknown) => Promise.reject(new Unreachable(undefined, cause)));
    const answer = await response.json().catch((cause) => Promise.reject(new Unreachable(response.status, cause)));

    if (response.ok && (!check || (await check(route, answer, response)))) return answer;
    const error = (answer as Partial<ErrorBody> | null)?.error;
    if (typeof error?.code !== 'string' || typeof error.message !== 'string') throw new Unreachable(response.status);
    throw new Failure(error.code, error.message);
  }

  #urlOf(route: RouteName, input: AnyInput): URL {
    const fill = (_: string, name: string): string => encodeURIComponent((input as Record<string, string>)[name] ?? '');
    const url = new URL(this.url + splitRoute(route).path.replace(/{(\w+)}/g, fill));
    for (const [name, value] of Object.entries(input.query ?? {}))
      if (value !== undefined) url.searchParams.set(name, String(value));
    return url;
  }
}
