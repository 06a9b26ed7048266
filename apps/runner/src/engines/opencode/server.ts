import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { type AddressInfo, createServer } from 'node:net';
import { json, text } from 'node:stream/consumers';
import { linesOf } from '../../host/drivers/acp/lines.ts';
import type { ServerEvent } from './server-events.ts';

const HOST = '127.0.0.1';
const USER = 'opencode';

async function freePort(): Promise<number> {
  const server = createServer().listen(0, HOST);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** The HTTP server that `opencode acp` always runs. With no password, any user of the machine could run commands through it. */
export class Server {
  readonly #password = randomBytes(24).toString('base64url');
  readonly #port: number;
  readonly #cwd: string;

  static async reserve(cwd: string): Promise<Server> {
    return new Server(await freePort(), cwd);
  }

  private constructor(port: number, cwd: string) {
    this.#port = port;
    this.#cwd = cwd;
  }

  /** They overrule `server` in the user's settings, which may name a public address or a port that is taken. */
  get args(): string[] {
    return ['--hostname', HOST, '--port', String(this.#port), '--mdns=false'];
  }

  get env(): Record<string, string> {
    return { OPENCODE_SERVER_USERNAME: USER, OPENCODE_SERVER_PASSWORD: this.#password };
  }

  async read<Answer>(path: string): Promise<Answer> {
    return (await json(await this.#open(path))) as Answer;
  }

  /** It is no error if OpenCode has stopped waiting for the answer. */
  async answer(path: string, body: object): Promise<void> {
    (await this.#open(path, body)).resume();
  }

  /** Settles once the server has begun to send them. */
  async events(): Promise<AsyncIterable<ServerEvent>> {
    const input = await this.#open('/global/event');
    return (async function* () {
      for await (const line of linesOf(input)) if (line.startsWith('data:')) yield JSON.parse(line.slice(5)).payload;
    })();
  }

  async #open(path: string, body?: object): Promise<IncomingMessage> {
    const outgoing = request({
      host: HOST,
      port: this.#port,
      path: `${path}?directory=${encodeURIComponent(this.#cwd)}`,
      method: body ? 'POST' : 'GET',
      auth: `${USER}:${this.#password}`,
      headers: { 'content-type': 'application/json' },
      agent: false,
    });
    const [response] = (await once(outgoing.end(body && JSON.stringify(body)), 'response')) as [IncomingMessage];
    if (response.statusCode === 200 || (body && response.statusCode === 404)) return response;
    throw new Error(`its server answered ${response.statusCode} to ${path}: ${(await text(response)).slice(0, 300)}`);
  }
}
