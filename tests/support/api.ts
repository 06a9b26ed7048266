import { setTimeout as sleep } from 'node:timers/promises';
import type { ToolResult } from '@farhand/protocol';
import { openTerminal, type TerminalClient } from './terminal.ts';

// biome-ignore lint/suspicious/noExplicitAny: a test asserts on the shape of what it gets
type Json = any;
export type Answer = { status: number; body: Json; headers: Headers };
export type TimelineEntry = { seq: number; type: string; at: string; data: Json };

/** The HTTP API with one bearer token, or with none. */
export class Api {
  readonly url: string;
  readonly token: string | undefined;

  constructor(url: string, token?: string) {
    this.url = url;
    this.token = token;
  }

  /** The bare response, for streams and odd requests. */
  fetch(path: string, init: RequestInit = {}): Promise<Response> {
    const authorization = this.token ? { authorization: `Bearer ${this.token}` } : {};
    return fetch(this.url + path, { ...init, headers: { ...authorization, ...init.headers } });
  }

  async request(method: string, path: string, body?: unknown): Promise<Answer> {
    const init =
      body === undefined ? {} : { body: JSON.stringify(body), headers: { 'content-type': 'application/json' } };
    const response = await this.fetch(path, { method, ...init });
    const { status, headers } = response;
    // Tests poll faster than a person would, and so must wait their turn as any client does.
    if (status === 429 && headers.get('retry-after') === '1')
      return sleep(1000).then(() => this.request(method, path, body));
    const text = await response.text();
    return { status, headers, body: text && headers.get('content-type')?.includes('json') ? JSON.parse(text) : text };
  }

  get = (path: string) => this.request('GET', path);
  post = (path: string, body: unknown = {}) => this.request('POST', path, body);
  put = (path: string, body: unknown = {}) => this.request('PUT', path, body);
  patch = (path: string, body: unknown = {}) => this.request('PATCH', path, body);
  delete = (path: string) => this.request('DELETE', path);

  async tool(name: string, args: object = {}): Promise<ToolResult> {
    return bodyOf(await this.post(`/v1/tools/${name}`, args), 200);
  }

  /** Every page of a list. */
  async list(path: string): Promise<Json[]> {
    const items = [];
    for (let query = ''; ; ) {
      const page = bodyOf(await this.get(path + query), 200);
      items.push(...page.items);
      if (page.next === null) return items;
      query = `${path.includes('?') ? '&' : '?'}after=${encodeURIComponent(page.next)}`;
    }
  }

  events(sessionId: string): Promise<TimelineEntry[]> {
    return this.list(`/v1/sessions/${sessionId}/events?limit=1000`);
  }

  async startSession(repoId: string, settings: object = {}): Promise<Json> {
    return bodyOf(await this.post('/v1/sessions', { repoId, ...settings }), 201);
  }

  terminal(sessionId: string): Promise<TerminalClient> {
    return openTerminal(`${this.url}/v1/sessions/${sessionId}/terminal`, this.token);
  }
}

function bodyOf({ status, body }: Answer, expected: number): Json {
  if (status !== expected) throw new Error(`Expected HTTP ${expected}, got ${status}: ${JSON.stringify(body)}`);
  return body;
}
