import { encodeFrame, Failure, MAX_LINK_FRAME_BYTES, Unanswered, type ViewerLinkFrame } from '@farhand/protocol';
import { type OpenedStream, Streams } from '@farhand/protocol/streams';
import type { Links } from '../links/links.ts';
import type { ViewerPort } from '../links/runner-link.ts';
import type { NodeMessage, RemoteTarget, RunnerRequest } from './messages.ts';

type Send = (message: NodeMessage, body?: string | Uint8Array) => Promise<void>;

/** Serves another node's requests, terminal viewers and streams, for runners whose link is on this node. */
export class RemoteCaller {
  readonly streams: Streams;
  readonly #links: Links;
  readonly #send: Send;
  readonly #ports = new Map<number, ViewerPort>();

  constructor(links: Links, send: Send, onError: (error: unknown) => void) {
    this.#links = links;
    this.#send = send;
    this.streams = new Streams({
      send(frame) {
        const body = encodeFrame(frame);
        void send({ type: 'stream-back', binary: typeof body !== 'string' }, body);
      },
      serve: { open: (target) => this.#openStream(target as RemoteTarget), onError },
    });
  }

  async ask({ id, runnerId, method, params, deadlineMs }: RunnerRequest): Promise<void> {
    const onText = (text: string): void => void this.#send({ type: 'text', id, text });
    try {
      const result = await this.#links.held(runnerId)?.request(method, params as never, { deadlineMs, onText });
      await this.#send({ type: 'answer', id, result });
    } catch (error) {
      const failure = error instanceof Failure ? { code: error.code, message: error.message } : undefined;
      await this.#send({ type: 'answer', id, failure });
      if (!failure && !(error instanceof Unanswered)) throw error;
    }
  }

  toRunner(runnerId: string, frame: ViewerLinkFrame): void {
    const { viewer } = frame;
    const link = this.#links.held(runnerId);
    if (frame.type === 'viewer.bytes') this.streams.noteKey();
    // The viewer's socket is on the other node and cannot be paused from here, so one that outruns the link is let go.
    const isFlooding = frame.type === 'viewer.bytes' && (link?.unsentBytes ?? 0) > MAX_LINK_FRAME_BYTES;
    if (!link || isFlooding || frame.type === 'viewer.close') this.#drop(viewer);
    else if (frame.type === 'viewer.bytes' || frame.type === 'viewer.from') this.#ports.get(viewer)?.send(frame);
    else if (frame.type === 'viewer.open') {
      const receive = (received: ViewerLinkFrame): void => this.#toViewer({ ...received, viewer });
      this.#ports.set(viewer, link.attach(frame.sessionId, { receive, linkClosed: () => this.#drop(viewer) }));
    }
  }

  close(): void {
    for (const viewer of this.#ports.keys()) this.#drop(viewer);
    this.streams.close();
  }

  async #openStream({ runnerId, target }: RemoteTarget): Promise<OpenedStream> {
    const link = this.#links.held(runnerId);
    if (!link) throw new Failure('runner_offline', 'The machine has just lost its link. Try again once it is back.');
    return this.#links.openStream(link, target);
  }

  #drop(viewer: number): void {
    this.#ports.get(viewer)?.close();
    this.#ports.delete(viewer);
    this.#toViewer({ type: 'viewer.close', viewer });
  }

  #toViewer(frame: ViewerLinkFrame): void {
    const body = encodeFrame(frame);
    void this.#send({ type: 'to-viewer', binary: typeof body !== 'string' }, body);
  }
}
