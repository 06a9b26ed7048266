import { encodeFrame, Failure, MAX_LINK_FRAME_BYTES, Unanswered, type ViewerLinkFrame } from '@farhand/protocol';
import type { Links } from '../links/links.ts';
import type { ViewerPort } from '../links/runner-link.ts';
import type { NodeMessage, RunnerRequest } from './messages.ts';

type Send = (message: NodeMessage, body?: string | Uint8Array) => Promise<void>;

/** Serves another node's requests and terminal viewers, for runners whose link is on this node. */
export class RemoteCaller {
  readonly #links: Links;
  readonly #send: Send;
  readonly #ports = new Map<number, ViewerPort>();

  constructor(links: Links, send: Send) {
    this.#links = links;
    this.#send = send;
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
