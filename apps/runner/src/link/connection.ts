import {
  type Build,
  type Cursors,
  type Inventory,
  LINK_VERSION,
  LinkPeer,
  RUNNER_METHODS,
  type RunnerMethods,
  SERVER_METHODS,
  type ServerMethods,
} from '@farhand/protocol';
import { Streams } from '@farhand/protocol/streams';
import type { Logger } from 'pino';
import type { WebSocket } from 'ws';
import { ChangeCounter } from '../reporting/change-counter.ts';
import { Reporter } from '../reporting/reporter.ts';
import type { Server } from '../reporting/server.ts';
import { Watches } from '../reporting/watches.ts';
import type { Checkpointer } from '../review/checkpointer.ts';
import type { Clones } from '../roots/clones.ts';
import { rootHandlers } from '../roots/handlers.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import type { Session } from '../sessions/session.ts';
import { ChatModels } from './chat-models.ts';
import { explainFullDisk } from './full-disk.ts';
import { runnerHandlers } from './handlers.ts';
import { Outbox } from './outbox.ts';
import { openTarget } from './streams.ts';
import { ViewerRelay } from './viewers.ts';

export const GREETING_DEADLINE_MS = 15_000;
const GOODBYE_MS = 1000;

export interface ConnectionOptions {
  registry: SessionRegistry;
  checkpointer: Checkpointer;
  clones: Clones;
  version: string;
  build?: Build;
  log: Logger;
  inventory(): Inventory;
}

export interface Disconnect {
  code: number;
  reason?: string;
  /** What went wrong at this end, if anything did. */
  error: unknown;
}

/** One link, from its greeting to its close. All that belongs to it ends with it, and no session does. */
export class Connection {
  /** False if the link closed first. */
  readonly greeted: Promise<boolean>;
  readonly closed: Promise<Disconnect>;
  /** The running sessions that the server did not answer for in its greeting. */
  unknownSessions: string[] = [];
  readonly #socket: WebSocket;
  readonly #options: ConnectionOptions;
  readonly #peer: LinkPeer<RunnerMethods, ServerMethods>;
  readonly #reporters = new Map<string, Reporter>();
  readonly #counter: ChangeCounter;
  #inventory = '';
  #inventorySent: Promise<unknown> | undefined;
  #error: unknown;
  #open = true;

  constructor(socket: WebSocket, options: ConnectionOptions) {
    const { registry, checkpointer, log } = options;
    this.#socket = socket;
    this.#options = options;
    const outbox = new Outbox(socket);
    const viewers = new ViewerRelay(registry, outbox, log);
    const streams = new Streams({
      send: (frame) => this.#peer.send(frame),
      serve: {
        open: (target) => openTarget(registry, target),
        onError: (err) => log.error({ err }, 'A stream could not be opened.'),
      },
    });
    const server: Server = { request: (...call) => this.#peer.request(...call) };
    const watches = new Watches(registry.machine, server, log);
    const models = new ChatModels(registry.machine, server, log);
    const counter = new ChangeCounter(registry, server, log);
    this.#counter = counter;
    const roots = rootHandlers(registry.machine, options.clones, () => this.sendInventory());
    const handlers = runnerHandlers(registry, { watches, models, checkpointer, counter, roots }, (session) =>
      this.greeted.then(() => this.#reporterOf(session, {})),
    );
    this.#peer = new LinkPeer({
      serves: RUNNER_METHODS,
      calls: SERVER_METHODS,
      handlers: explainFullDisk<RunnerMethods>(registry.machine.home, handlers),
      send: (data) => outbox.control(data),
      onViewerFrame(frame) {
        if (frame.type === 'viewer.bytes') streams.noteKey();
        viewers.receive(frame);
      },
      onStreamFrame: (frame) => streams.receive(frame),
      onSilence: () => this.#abandon(new Error('the server went silent')),
      onError: (err) => log.error({ err }, 'A frame from the server could not be handled.'),
    });
    registry.onChange = (sessionId) => this.#reporters.get(sessionId)?.wake();
    socket.on('message', (data: Buffer, isBinary) => this.#peer.receive(isBinary ? data : data.toString()));
    socket.on('error', (error) => this.#abandon(error));
    this.closed = new Promise((resolve) => {
      socket.on('close', (code, reason) => {
        this.#open = false;
        const parts = [this.#peer, viewers, streams, watches, models, counter, ...this.#reporters.values()];
        for (const part of parts) part.close();
        resolve({ code, reason: reason.toString(), error: this.#error });
      });
    });
    socket.resume();
    this.greeted = this.#greet();
  }

  /** Sends the inventory if it has changed, and waits until the server has it. */
  async sendInventory(): Promise<void> {
    if (!(await this.greeted)) return;
    const inventory = this.#options.inventory();
    if (JSON.stringify(inventory) !== this.#inventory) {
      this.#inventory = JSON.stringify(inventory);
      // The next greeting carries it.
      this.#inventorySent = this.#peer.request('inventory', inventory).catch((error: unknown) => this.#abandon(error));
    }
    await this.#inventorySent;
  }

  async close(): Promise<void> {
    this.#socket.close(1001);
    const forceClose = setTimeout(() => this.#socket.terminate(), GOODBYE_MS);
    await this.closed;
    clearTimeout(forceClose);
  }

  async #greet(): Promise<boolean> {
    const { registry, version, build } = this.#options;
    try {
      const inventory = this.#options.inventory();
      this.#inventory = JSON.stringify(inventory);
      const hello = { ...inventory, linkVersion: LINK_VERSION, version, build, sessions: registry.ids() };
      const { sessions } = await this.#peer.request('hello', hello, GREETING_DEADLINE_MS);
      for (const { sessionId, cursors } of sessions) {
        const session = registry.find(sessionId);
        if (session) this.#reporterOf(session, cursors);
        // Its launch was asked for on the last link. If it fails, the server's next probe finds that out.
        else
          void Promise.allSettled([registry.opening(sessionId)?.then((opened) => this.#reporterOf(opened, cursors))]);
      }
      const known = new Set(sessions.map(({ sessionId }) => sessionId));
      const running = registry.running().map(({ record }) => record.id);
      this.unknownSessions = running.filter((id) => hello.sessions.includes(id) && !known.has(id));
      return true;
    } catch (error) {
      this.#abandon(error);
      return false;
    }
  }

  #reporterOf(session: Session, cursors: Cursors): Reporter {
    const { id } = session.record;
    const { checkpointer, log } = this.#options;
    const parts = { server: this.#peer, checkpointer, counter: this.#counter, log };
    const reporter = this.#reporters.get(id) ?? new Reporter(session, cursors, parts);
    this.#reporters.set(id, reporter);
    if (!this.#open) reporter.close();
    return reporter;
  }

  #abandon(error: unknown): void {
    this.#error ??= error;
    this.#socket.terminate();
  }
}
