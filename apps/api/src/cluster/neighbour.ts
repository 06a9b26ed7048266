import {
  BEAT_INTERVAL_MS,
  encodeFrame,
  Failure,
  MAX_VIEWER_QUEUE_BYTES,
  type Person,
  Unanswered,
  type ViewerLinkFrame,
} from '@farhand/protocol';
import type { LinkViewer, RequestOptions, RunnerLink, ViewerPort } from '../runners/runner-link.ts';
import type { Mesh } from './mesh.ts';
import type { Answer, Ask, NodeMessage } from './messages.ts';

interface Pending {
  settle(answer?: Answer): void;
  onText?(text: string): void;
}

/** Another node as this one knows it: the runners that it holds, and our requests and viewers that go through it. */
export class Neighbour {
  heardAt: number = Date.now();
  /** When each of its runners connected. */
  links = new Map<string, number>();
  late: Record<string, number> = {};
  watchers = new Map<string, Person[]>();
  readonly #name: string;
  readonly #mesh: Mesh;
  readonly #onAbsent: () => void;
  readonly #pending = new Map<number, Pending>();
  readonly #viewers = new Map<number, LinkViewer>();
  #lastId = 0;
  #unsentBytes = 0;
  #written: Promise<unknown> = Promise.resolve();

  /** `onAbsent` is called when Redis says that nobody listens under this name. */
  constructor(name: string, mesh: Mesh, onAbsent: () => void) {
    this.#name = name;
    this.#mesh = mesh;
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
    };
  }

  async send(message: NodeMessage, body?: string | Uint8Array): Promise<void> {
    if ((await this.#mesh.send(this.#name, message, body)) === 0) this.#onAbsent();
  }

  answered(answer: Answer): void {
    this.#pending.get(answer.id)?.settle(answer);
  }

  said(id: number, text: string): void {
    this.#pending.get(id)?.onText?.(text);
  }

  toViewer(frame: ViewerLinkFrame): void {
    this.#viewers.get(frame.viewer)?.receive(frame);
  }

  close(): void {
    this.links.clear();
    for (const { settle } of this.#pending.values()) settle();
    for (const viewer of this.#viewers.values()) viewer.linkClosed();
  }

  #ask(call: Pick<Ask, 'runnerId' | 'method' | 'params'>, { deadlineMs, onText }: RequestOptions): Promise<unknown> {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      const settle = (answer?: Answer): void => {
        clearTimeout(deadline);
        this.#pending.delete(id);
        if (answer?.failure) reject(new Failure(answer.failure.code, answer.failure.message));
        else if (answer?.result !== undefined) resolve(answer.result);
        else reject(new Unanswered(`No answer to ${call.method} came through the node that holds the runner.`));
      };
      const deadline = setTimeout(settle, deadlineMs);
      this.#pending.set(id, { settle, onText });
      void this.send({ type: 'ask', id, deadlineMs, ...call });
    });
  }

  #attach(runnerId: string, sessionId: string, viewer: LinkViewer): ViewerPort {
    const id = ++this.#lastId;
    const send = (frame: ViewerLinkFrame): void => {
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
