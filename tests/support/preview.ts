import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import type { Api } from './api.ts';

type Ask = { method?: string; headers?: Record<string, string>; body?: string };

/** A browser at one preview's origin. Every name leads to the server on loopback, which Node would not resolve. */
export class PreviewClient {
  readonly url: URL;
  cookie = '';
  /** Where connections go. */
  port: number;

  constructor(url: string, port: number) {
    this.url = new URL(url);
    this.port = port;
  }

  /** Has a ticket, and has not used it. */
  static async ticketed(api: Api, id: string, port: number, path?: string): Promise<PreviewClient> {
    const { url } = await api.call('POST /v1/sessions/{id}/previews', { id, body: { port, path } });
    return new PreviewClient(url, Number(new URL(api.url).port));
  }

  static async open(api: Api, id: string, port: number): Promise<PreviewClient> {
    const client = await PreviewClient.ticketed(api, id, port);
    const { status, body } = await client.redeem();
    if (status !== 303) throw new Error(`The ticket gave ${status}: ${body}`);
    return client;
  }

  async redeem() {
    const answer = await this.get(this.url.pathname + this.url.search);
    this.cookie = answer.headers['set-cookie']?.[0].split(';')[0] ?? this.cookie;
    return answer;
  }

  /** Resolves with the answer as soon as it begins. */
  async begin(path: string, { method, headers, body }: Ask = {}): Promise<IncomingMessage> {
    const own = { host: this.url.host, cookie: this.cookie, connection: 'keep-alive' };
    const options = { host: '127.0.0.1', port: this.port, agent: false, path, method };
    const sent = request({ ...options, headers: { ...own, ...headers } }).end(body);
    const [answer] = await once(sent, 'response');
    sent.on('error', (error) => answer.destroy(error));
    return answer;
  }

  async get(path: string, ask?: Ask) {
    const answer = await this.begin(path, ask);
    return { status: answer.statusCode, headers: answer.headers, body: await text(answer) };
  }

  async socket(path: string, protocols: string[] = [], origin = this.url.origin): Promise<WebSocket> {
    const headers = { host: this.url.host, cookie: this.cookie, origin };
    const socket = new WebSocket(`ws://127.0.0.1:${this.port}${path}`, protocols, { headers });
    await once(socket, 'open');
    return socket.on('error', () => socket.terminate());
  }
}
