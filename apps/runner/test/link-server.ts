import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import {
  type Cursors,
  type Inventory,
  LinkPeer,
  type NewEvent,
  type Params,
  RUNNER_METHODS,
  type RunnerMethods,
  SERVER_METHODS,
  type ServerMethods,
  type SessionStatus,
  type ViewerLinkFrame,
} from '@farhand/protocol';
import { Streams } from '@farhand/protocol/streams';
import { type WebSocket, WebSocketServer } from 'ws';
import { Watcher } from './watcher.ts';

/** The server's end of the link on a real socket, which keeps in memory what a runner tells it. */
export class LinkServer {
  url = '';
  inventory: Inventory | undefined;
  greetings = 0;
  refusals = 0;
  revoked = false;
  /** Each new link is closed at once with this code. */
  closeWith: number | undefined;
  socket: WebSocket | undefined;
  readonly timelines = new Map<string, { events: NewEvent[]; cursors: Cursors }>();
  readonly statuses = new Map<string, SessionStatus>();
  readonly screens = new Map<string, string>();
  /** Of the present link. */
  streams!: Streams;
  readonly #watchers: Watcher[] = [];
  #peer!: LinkPeer<ServerMethods, RunnerMethods>;
  readonly #http = createServer((request, response) => {
    if (this.revoked)
      response.writeHead(409).end(JSON.stringify({ error: { code: 'runner_revoked', message: 'No.' } }));
    else if (request.url !== '/base/v1/link/token' || this.refusals-- > 0) response.writeHead(502).end('Bad gateway');
    else response.end(JSON.stringify({ token: 'token' }));
  });

  static async start() {
    const server = new LinkServer();
    new WebSocketServer({ server: server.#http, path: '/base/v1/link' }).on('connection', (ws) => server.#accept(ws));
    await once(server.#http.listen(0, '127.0.0.1'), 'listening');
    server.url = `http://127.0.0.1:${(server.#http.address() as AddressInfo).port}/base`;
    return server;
  }

  ask<Method extends keyof RunnerMethods>(method: Method, params: Params<RunnerMethods, Method>) {
    return this.#peer.request(method, params, 40_000);
  }

  events(sessionId: string, type?: string) {
    return (this.timelines.get(sessionId)?.events ?? []).filter((event) => !type || event.type === type);
  }

  data(sessionId: string, type: string) {
    return this.events(sessionId, type).map((event) => event.data as Record<string, unknown>);
  }

  watch(sessionId: string) {
    const watcher = new Watcher(this.#watchers.length, (frame) => this.#peer.send(frame));
    this.#peer.send({ type: 'viewer.open', viewer: this.#watchers.push(watcher) - 1, sessionId });
    return watcher;
  }

  async close() {
    this.socket?.terminate();
    this.#http.closeAllConnections();
    await once(this.#http.close(), 'close');
  }

  #accept(socket: WebSocket) {
    if (this.closeWith) return socket.close(this.closeWith);
    const done = (_: unknown) => Promise.resolve({});
    const streams = new Streams({ send: (frame) => peer.send(frame) });
    const peer = new LinkPeer({
      serves: SERVER_METHODS,
      calls: RUNNER_METHODS,
      send: (data) => socket.send(data),
      onViewerFrame: (frame: ViewerLinkFrame) => this.#watchers[frame.viewer]?.receive(frame),
      onStreamFrame: (frame) => streams.receive(frame),
      onSilence: () => socket.terminate(),
      onError: (error) => console.error(error),
      handlers: {
        hello: async (hello) => {
          this.inventory = hello;
          this.greetings++;
          const cursorsOf = (id: string) => this.timelines.get(id)?.cursors ?? {};
          return { sessions: hello.sessions.map((sessionId) => ({ sessionId, cursors: cursorsOf(sessionId) })) };
        },
        inventory: async (inventory) => {
          this.inventory = inventory;
          return {};
        },
        'events.append': ({ sessionId, events, cursors }) => {
          const stored = this.events(sessionId);
          const fresh = events.filter(({ key }) => !stored.some((event) => event.key === key));
          return done(this.timelines.set(sessionId, { events: [...stored, ...fresh], cursors }));
        },
        'session.status': (status) => done(this.statuses.set(status.sessionId, status)),
        'screen.save': ({ sessionId, text }) => done(this.screens.set(sessionId, text)),
      },
    });
    socket.on('message', (data: Buffer, isBinary) => peer.receive(isBinary ? data : data.toString()));
    socket.on('close', () => peer.close()).on('close', () => streams.close());
    [this.#peer, this.socket, this.streams] = [peer, socket, streams];
  }
}
