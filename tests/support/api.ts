import { setTimeout as sleep } from 'node:timers/promises';
import { Client, fitsSpec } from '@farhand/client';
import { ROUTES, type RouteName, type RouteSpec, type Session, type ToolResult } from '@farhand/protocol';
import { openTerminal, type TerminalClient } from './terminal.ts';

// biome-ignore lint/suspicious/noExplicitAny: a test asserts on the shape of what it gets
type Json = any;
export type Answer = { status: number; body: Json; headers: Headers };
export type TimelineEntry = { seq: number; type: string; at: string; data: Json };

/** Longer than any deadline of the server's own, so that a test gets the server's answer. */
const CALL_DEADLINE_MS = 120_000;

/** `fitsSpec`, with a failure that says what is wrong. */
function requireFit(route: RouteName, answer: unknown): true {
  if (fitsSpec(route, answer)) return true;
  const { result }: RouteSpec = ROUTES[route];
  throw new Error(`The answer to ${route} does not fit its spec: ${result?.safeParse(answer).error?.message}`);
}

/**
 * The typed client with one bearer token, or with none. `call` and `list` must succeed, and fit their route's spec.
 * `get`, `post` and the like are for a test of a status, a header or bad input.
 */
export class Api extends Client {
  readonly token: string | undefined;

  constructor(url: string, token?: string) {
    super({
      url,
      deadlineMs: () => CALL_DEADLINE_MS,
      fetch: (address, init) => this.#fetchInTurn(address.slice(url.length), init),
      check: requireFit,
    });
    this.token = token;
  }

  /** The bare response, for streams and odd requests. */
  fetch(path: string, init: RequestInit = {}): Promise<Response> {
    const authorization = this.token ? { authorization: `Bearer ${this.token}` } : {};
    return fetch(this.url + path, { ...init, headers: { ...authorization, ...init.headers } });
  }

  /** Tests poll faster than a person would, and so must wait their turn as any client does. */
  async #fetchInTurn(path: string, init: RequestInit): Promise<Response> {
    const response = await this.fetch(path, init);
    if (response.status !== 429 || response.headers.get('retry-after') !== '1') return response;
    await Promise.all([response.text(), sleep(1000)]);
    return this.#fetchInTurn(path, init);
  }

  async request(method: string, path: string, body?: unknown): Promise<Answer> {
    const init =
      body === undefined ? {} : { body: JSON.stringify(body), headers: { 'content-type': 'application/json' } };
    const response = await this.#fetchInTurn(path, { method, ...init });
    const { status, headers } = response;
    const text = await response.text();
    return { status, headers, body: text && headers.get('content-type')?.includes('json') ? JSON.parse(text) : text };
  }

  get = (path: string) => this.request('GET', path);
  post = (path: string, body: unknown = {}) => this.request('POST', path, body);
  put = (path: string, body: unknown = {}) => this.request('PUT', path, body);
  patch = (path: string, body: unknown = {}) => this.request('PATCH', path, body);
  delete = (path: string) => this.request('DELETE', path);

  tool(name: string, body: object = {}): Promise<ToolResult> {
    return this.call(`POST /v1/tools/${name}` as 'POST /v1/tools/read_terminal', { body });
  }

  /** Every page of the list at a path that is not known in advance. */
  async listAt(path: string): Promise<Json[]> {
    const items = [];
    for (let query = ''; ; ) {
      const page = bodyOf(await this.get(path + query), 200);
      items.push(...page.items);
      if (page.next === null) return items;
      query = `${path.includes('?') ? '&' : '?'}after=${encodeURIComponent(page.next)}`;
    }
  }

  events(id: string): Promise<TimelineEntry[]> {
    return this.list('GET /v1/sessions/{id}/events', { id, query: { limit: 1000 } });
  }

  startSession(repoId: string, settings: object = {}): Promise<Session> {
    return this.call('POST /v1/sessions', { body: { repoId, ...settings } });
  }

  /** For a test that must find no session open. */
  async stopSessions(): Promise<void> {
    const open = (await this.list('GET /v1/sessions')).filter(({ state }) => state !== 'ended');
    await Promise.all(open.map(({ id }) => this.call('POST /v1/sessions/{id}/stop', { id })));
  }

  terminal(sessionId: string): Promise<TerminalClient> {
    return openTerminal(`${this.url}/v1/sessions/${sessionId}/terminal`, this.token);
  }
}

function bodyOf({ status, body }: Answer, expected: number): Json {
  if (status !== expected) throw new Error(`Expected HTTP ${expected}, got ${status}: ${JSON.stringify(body)}`);
  return body;
}
