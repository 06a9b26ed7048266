import { encodeFrame, MAX_VIEWER_QUEUE_BYTES, type ViewerLinkFrame } from '@farhand/protocol';

/** Terminal output joins the socket's own queue only while that is shorter than this. */
const SOCKET_QUEUE_BYTES = 64 * 1024;

interface OutboxSocket {
  readonly bufferedAmount: number;
  send(data: string | Uint8Array, written: () => void): void;
}

/** Control frames go straight to the socket, while viewers take turns behind them. */
export class Outbox {
  readonly #socket: OutboxSocket;
  readonly #queues = new Map<number, { frames: (string | Uint8Array)[]; bytes: number }>();

  constructor(socket: OutboxSocket) {
    this.#socket = socket;
  }

  control(data: string | Uint8Array): void {
    // On a slow line, one batch of events behind another would otherwise never leave the viewers a turn.
    if (data.length >= SOCKET_QUEUE_BYTES) this.#drain(this.#socket.bufferedAmount + SOCKET_QUEUE_BYTES);
    this.#send(data);
  }

  /** False once more is queued for the viewer than any window allows, as when it acknowledges what it never got. */
  forViewer(frame: ViewerLinkFrame): boolean {
    const queue = this.#queues.get(frame.viewer) ?? { frames: [], bytes: 0 };
    const data = encodeFrame(frame);
    queue.frames.push(data);
    queue.bytes += data.length;
    this.#queues.set(frame.viewer, queue);
    this.#drain();
    return queue.bytes <= MAX_VIEWER_QUEUE_BYTES;
  }

  forget(viewer: number): void {
    this.#queues.delete(viewer);
  }

  #send(data: string | Uint8Array): void {
    this.#socket.send(data, () => this.#drain());
  }

  #drain(untilBytes: number = SOCKET_QUEUE_BYTES): void {
    // A viewer with more to send goes to the back of the map, where this loop meets it again.
    for (const [viewer, queue] of this.#queues) {
      if (this.#socket.bufferedAmount >= untilBytes) return;
      const data = queue.frames.shift();
      queue.bytes -= data?.length ?? 0;
      this.#queues.delete(viewer);
      if (queue.frames.length > 0) this.#queues.set(viewer, queue);
      if (data) this.#send(data);
    }
  }
}
