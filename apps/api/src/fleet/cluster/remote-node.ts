import {
  BEAT_INTERVAL_MS,
  encodeFrame,
  Failure,
  MAX_VIEWER_QUEUE_BYTES,
  PendingRequests,
  type Person,
  Unanswered,
  type ViewerLinkFrame,
} from '@farhand/protocol';
import { Streams } from '@farhand/protocol/streams';
import type { LinkViewer, RequestOptions, RunnerLink, ViewerPort } from '../links/runner-link.ts';
import type { NodeMessage, RemoteTarget, RunnerAnswer, RunnerRequest } from './messages.ts';
import type { NodeChannel } from './node-channel.ts';

/** Another node as this one knows it: the runners that it holds, and our requests and viewers that go through it. */
export class RemoteNode {
  heardAt: number = Date.now();
  /** When each of its runners connected. */
  links = new Map<string, number>();
  late: Record<string, number> = {};
  watchers = new Map<string, Person[]>();
  readonly streams: Streams = new Streams({
    send: (frame) => {
      const body = encodeFrame(frame);
      void this.send({ type: 'stream-out', binary: typeof body !== 'string' }, body);
    },
  });
  readonly #name: string;
  readonly #channel: NodeChannel;
  readonly #onAbsent: () => void;
  readonly #pending = new PendingRequests();
  readonly #textListeners = new Map<number, (text: string) => void>();
  readonly #viewers = new Map<number, LinkViewer>();
  #lastViewer = 0;
  #unsentBytes = 0;
  #written: Promise<unknown> = Promise.resolve();

  /** `onAbsent` is called when Redis says that nobody listens under this name. */
  constructor(name: string, channel: NodeChannel, onAbsent: () => void) {
    this.#name = name;
    this.#channel = channel;
    this.#onAbsent = onAbsent;
  }

  linkTo(runnerId: string): RunnerLink | undefined {
    const connectedAt = this.links.get(runnerId);
    if (connectedAt === undefined) return undefined;
    return {
      connectedAt,
      heardAt: Math.max(connectedAt, this.heardAt - (this.late[runnerId] ?? BEAT_INTERVAL_MS)),
      request: (method, params, options) => this.#ask({ runnerId, method, params }, options) as never,
      attach: (sessionId, viewer) => this.#attach(runnerId, sessionId, viewer),
      openStream: (target) => this.streams.open({ runnerId, target } satisfies RemoteTarget),
    };
  }

  async send(message: NodeMessage, body?: string | Uint8Array): Promise<void> {
    if ((await this.#channel.send(this.#name, message, body)) === 0) this.#onAbsent();
  }

  answered({ id, result, failure }: RunnerAnswer): void {
    if (result !== undefined) this.#pending.resolve(id, result);
    else
      this.#pending.reject(
        id,
        failure ? new Failure(failure.code, failure.message) : new Unanswered('The runner did not answer.'),
      );
  }

  said(id: number, text: string): void {
    this.#textListeners.get(id)?.(text);
  }

  toViewer(frame: ViewerLinkFrame): void {
    this.#viewers.get(frame.viewer)?.receive(frame);
  }

  close(): void {
    this.links.clear();
    this.streams.close();
    this.#pending.rejectAll(new Unanswered('The node that holds the runner has gone.'));
    for (const viewer of this.#viewers.values()) viewer.linkClosed();
  }

  async #ask(
    call: Pick<RunnerRequest, 'runnerId' | 'method' | 'params'>,
    { deadlineMs, onText }: RequestOptions,
  ): Promise<unknown> {
    let sent = 0;
    return this.#pending
      .send(call.method, deadlineMs, (id) => {
        sent = id;
        if (onText) this.#textListeners.set(id, onText);
        void this.send({ type: 'ask', id, deadlineMs, ...call });
      })
      .finally(() => this.#textListeners.delete(sent));
  }

  #attach(runnerId: string, sessionId: string, viewer: LinkViewer): ViewerPort {
    const id = ++this.#lastViewer;
    const send = (frame: ViewerLinkFrame): void => {
      if (frame.type === 'viewer.bytes') this.streams.noteKey();
      const body = encodeFrame(frame);
      this.#unsentBytes += body.length;
      this.#written = this.send({ type: 'to-runner', runnerId, binary: typeof body !== 'string' }, body).then(() => {
        this.#unsentBytes -= body.length;
      });
    };
    const port: ViewerPort = {
      send: (frame) => this.#viewers.has(id) && send({ ...frame, viewer: id }),
      backlog: () => (this.#unsentBytes > MAX_VIEWER_QUEUE_BYTES ? this.#written : undefined),
      close: () => this.#viewers.delete(id) && send({ type: 'viewer.close', viewer: id }),
    };
    this.#viewers.set(id, viewer);
    send({ type: 'viewer.open', viewer: id, sessionId });
    return port;
  }
}
