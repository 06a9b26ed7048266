import { encodeFrame, type ViewerLinkFrame } from '@farhand/protocol';

/** Terminal output joins the socket's own queue only while that is shorter than this. */
const SOCKET_QUEUE_BYTES = 64 * 1024;

export interface OutboxSocket {
  readonly bufferedAmount: number;
  send(data: string | Uint8Array, written: () => void): void;
}

/**
 * Control frames go straight to the socket, while viewers take turns behind them. A viewer's queue
 * is bounded by its host's window.
 */
export class Outbox {
  readonly #socket: OutboxSocket;
  readonly #queues = new Map<number, ViewerLinkFrame[]>();

  constructor(socket: OutboxSocket) {
    this.#socket = socket;
  }

  control(data: string | Uint8Array): void {
    this.#socket.send(data, () => this.#drain());
  }

  forViewer(frame: ViewerLinkFrame): void {
    const queue = this.#queues.get(frame.viewer);
    if (queue) queue.push(frame);
    else this.#queues.set(frame.viewer, [frame]);
    this.#drain();
  }

  forget(viewer: number): void {
    this.#queues.delete(viewer);
  }

  #drain(): void {
    // A viewer with more to send goes to the back of the map, where this loop meets it again.
    for (const [viewer, queue] of this.#queues) {
      if (this.#socket.bufferedAmount >= SOCKET_QUEUE_BYTES) return;
      const frame = queue.shift();
      this.#queues.delete(viewer);
      if (queue.length > 0) this.#queues.set(viewer, queue);
      if (frame) this.control(encodeFrame(frame));
    }
  }
}
