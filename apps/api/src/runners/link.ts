import {
  LINK_CLOSE,
  LinkPeer,
  MAX_VIEWER_QUEUE_BYTES,
  RUNNER_METHODS,
  type RunnerMethods,
  SERVER_METHODS,
  type ServerMethods,
  type ViewerLinkFrame,
} from '@farhand/protocol';
import type { WebSocket } from 'ws';
import { inBackground, type OrgContext } from '../platform/context.ts';
import { wakeActiveRuns } from '../runs/wake.ts';
import { recordLastSeen } from './last-seen.ts';
import { reportHandlers } from './reports.ts';

/** The server's end of a terminal viewer, as its link sees it. */
export interface LinkViewer {
  receive(frame: ViewerLinkFrame): void;
  linkClosed(): void;
}

/** A peer that will not finish the closing handshake is cut off after this long. */
const CLOSE_GRACE_MS = 2000;

export function revokedTopic(runnerId: string): string {
  return `revoked:${runnerId}`;
}

/** One connection from one runner. It counts as the runner's link only once its greeting is accepted. */
export class Link {
  readonly runnerId: string;
  readonly connectedAt: number = Date.now();
  readonly peer: LinkPeer<ServerMethods, RunnerMethods>;
  readonly viewers = new Map<number, LinkViewer>();
  /** Who is listening to each headless model on this link. */
  readonly modelListeners = new Map<string, (text: string) => void>();
  readonly ctx: OrgContext;
  closed = false;
  readonly #socket: WebSocket;
  #lastViewer = 0;

  constructor(ctx: OrgContext, runnerId: string, socket: WebSocket) {
    this.ctx = ctx;
    this.runnerId = runnerId;
    this.#socket = socket;
    this.peer = new LinkPeer({
      serves: SERVER_METHODS,
      calls: RUNNER_METHODS,
      handlers: reportHandlers(ctx, this),
      send: (data) => socket.send(data),
      onViewerFrame: (frame) => this.viewers.get(frame.viewer)?.receive(frame),
      onSilence: () => this.close(1001),
      onError: (err) => ctx.log.error({ err, runnerId }, 'link error'),
    });
    socket.on('message', (data: Buffer, isBinary) => this.peer.receive(isBinary ? data : data.toString()));
    socket.on('close', () => this.close(1000));
    // From now and not from its greeting, which may be under way or never come.
    socket.on(
      'close',
      ctx.bus.subscribe(revokedTopic(runnerId), () => this.close(LINK_CLOSE.revoked)),
    );
  }

  /** Stops reading from a viewer while the runner is behind, so that what it sends waits at its own end. */
  pace(viewer: WebSocket): void {
    if (viewer.isPaused || this.#socket.bufferedAmount <= MAX_VIEWER_QUEUE_BYTES) return;
    viewer.pause();
    // Called back once all that is ahead of it has been written, or the link has gone.
    this.#socket.ping(undefined, undefined, () => viewer.resume());
  }

  addViewer(viewer: LinkViewer): number {
    this.viewers.set(++this.#lastViewer, viewer);
    return this.#lastViewer;
  }

  close(code: number): void {
    if (this.closed) return;
    this.closed = true;
    this.peer.close();
    this.ctx.links.remove(this);
    for (const viewer of this.viewers.values()) viewer.linkClosed();
    this.#socket.close(code);
    setTimeout(() => this.#socket.terminate(), CLOSE_GRACE_MS).unref();
    this.ctx.log.info({ runnerId: this.runnerId, code }, 'link closed');
    inBackground(this.ctx, 'saving when a runner was last heard', recordLastSeen(this));
    inBackground(this.ctx, 'waking runs', wakeActiveRuns(this.ctx, this.runnerId));
  }
}
