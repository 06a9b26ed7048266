import type { RunnerRow } from '@farhand/db';
import {
  type Handlers,
  LINK_CLOSE,
  LinkPeer,
  MAX_VIEWER_QUEUE_BYTES,
  type Params,
  type RestartReason,
  type Result,
  RUNNER_METHODS,
  type RunnerMethods,
  SERVER_METHODS,
  type ServerMethods,
  type StreamTarget,
} from '@farhand/protocol';
import { type OpenedStream, Streams } from '@farhand/protocol/streams';
import type { WebSocket } from 'ws';
import type { InOrg } from '../../platform/context.ts';
import type { LinkViewer, RequestOptions, RunnerLink, ViewerPort } from './runner-link.ts';

/** A peer that will not finish the closing handshake is cut off after this long. */
const CLOSE_GRACE_MS = 2000;

export function revokedTopic(runnerId: string): string {
  return `revoked:${runnerId}`;
}

export interface LinkOptions {
  ctx: InOrg;
  runner: Pick<RunnerRow, 'id' | 'lastSeenAt'>;
  socket: WebSocket;
  handlers(link: Link): Handlers<ServerMethods>;
  onClose(link: Link, code: number): void;
}

/** One connection from one runner. It counts as the runner's link only once its greeting is accepted. */
export class Link implements RunnerLink {
  readonly runnerId: string;
  /** When the runner was last heard before this connection. */
  readonly lastSeenAt: Date | null;
  readonly connectedAt: number = Date.now();
  readonly #peer: LinkPeer<ServerMethods, RunnerMethods>;
  readonly #streams: Streams;
  readonly #viewers = new Map<number, LinkViewer>();
  /** Who is listening to each headless model on this link. */
  readonly modelListeners = new Map<string, (text: string) => void>();
  readonly orgId: string;
  closed = false;
  /** When it last carried a request to its runner, or a session's events. */
  workedAt = 0;
  readonly #socket: WebSocket;
  readonly #onClose: LinkOptions['onClose'];
  #lastViewer = 0;

  constructor({ ctx, runner, socket, handlers, onClose }: LinkOptions) {
    const runnerId = runner.id;
    this.orgId = ctx.orgId;
    this.runnerId = runnerId;
    this.lastSeenAt = runner.lastSeenAt;
    this.#socket = socket;
    this.#onClose = onClose;
    this.#streams = new Streams({ send: (frame) => this.#peer.send(frame) });
    this.#peer = new LinkPeer({
      serves: SERVER_METHODS,
      calls: RUNNER_METHODS,
      handlers: handlers(this),
      send: (data) => socket.send(data),
      onViewerFrame: (frame) => this.#viewers.get(frame.viewer)?.receive(frame),
      onStreamFrame: (frame) => this.#streams.receive(frame),
      onSilence: () => this.close(1001),
      onError: (err) => ctx.log.error({ err, runnerId }, 'link error'),
    });
    socket.on('message', (data: Buffer, isBinary) => this.#peer.receive(isBinary ? data : data.toString()));
    socket.on('close', () => this.close(1000));
    // From now and not from its greeting, which may be under way or never come.
    socket.on(
      'close',
      ctx.bus.subscribe(revokedTopic(runnerId), () => this.close(LINK_CLOSE.revoked)),
    );
  }

  get heardAt(): number {
    return this.#peer.heardAt;
  }

  get isWatched(): boolean {
    return this.#viewers.size + this.#streams.count > 0;
  }

  get unsentBytes(): number {
    return this.#socket.bufferedAmount;
  }

  async request<Method extends keyof RunnerMethods>(
    method: Method,
    params: Params<RunnerMethods, Method>,
    { deadlineMs, onText }: RequestOptions,
  ): Promise<Result<RunnerMethods, Method>> {
    this.workedAt = Date.now();
    const modelId = method === 'model.step' ? (params as Params<RunnerMethods, 'model.step'>).modelId : undefined;
    if (modelId && onText) this.modelListeners.set(modelId, onText);
    return this.#peer.request(method, params, deadlineMs).finally(() => modelId && this.modelListeners.delete(modelId));
  }

  attach(sessionId: string, listener: LinkViewer): ViewerPort {
    const viewer = ++this.#lastViewer;
    this.#viewers.set(viewer, listener);
    this.#peer.send({ type: 'viewer.open', viewer, sessionId });
    return {
      send: (frame) => {
        if (frame.type === 'viewer.bytes') this.#streams.noteKey();
        if (this.#viewers.has(viewer)) this.#peer.send({ ...frame, viewer });
      },
      // A ping is called back once all that is ahead of it has been written, or the link has gone.
      backlog: () =>
        this.unsentBytes > MAX_VIEWER_QUEUE_BYTES
          ? new Promise((resolve) => this.#socket.ping(undefined, undefined, resolve))
          : undefined,
      close: () => this.#viewers.delete(viewer) && this.#peer.send({ type: 'viewer.close', viewer }),
    };
  }

  openStream(target: StreamTarget): Promise<OpenedStream> {
    return this.#streams.open(target);
  }

  close(code: number, reason?: RestartReason): void {
    if (this.closed) return;
    this.closed = true;
    this.#peer.close();
    this.#streams.close();
    this.#onClose(this, code);
    for (const viewer of this.#viewers.values()) viewer.linkClosed();
    this.#socket.close(code, JSON.stringify(reason));
    setTimeout(() => this.#socket.terminate(), CLOSE_GRACE_MS).unref();
  }
}
