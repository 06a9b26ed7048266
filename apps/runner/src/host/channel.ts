import type { Socket } from 'node:net';

const HEADER_BYTES = 5;
const MAX_FRAME_BYTES = 8 * 1024 * 1024;
/** A peer this far behind is not reading, and is dropped. */
const MAX_UNSENT_BYTES = 2 * MAX_FRAME_BYTES;
const KIND = { json: 0, bytes: 1 };

export interface ChannelListener<Incoming> {
  onFrame(frame: Incoming | Uint8Array): void;
  onClose(error: Error | undefined): void;
}

/** Frames on a host's socket: a length, a kind, then JSON or raw bytes. */
export class Channel<Incoming, Outgoing> {
  readonly #socket: Socket;
  #unread: Buffer = Buffer.alloc(0);

  constructor(socket: Socket, listener: ChannelListener<Incoming>) {
    this.#socket = socket;
    let failure: Error | undefined;
    socket.on('error', (error) => {
      failure = error;
    });
    socket.on('close', () => listener.onClose(failure));
    socket.on('data', (chunk: Buffer) => {
      try {
        this.#read(chunk, listener);
      } catch (error) {
        socket.destroy(error as Error);
      }
    });
  }

  send(frame: Outgoing | Uint8Array): void {
    if (!this.#socket.writable) return;
    const isBytes = frame instanceof Uint8Array;
    const body = isBytes ? frame : Buffer.from(JSON.stringify(frame));
    const encoded = Buffer.allocUnsafe(HEADER_BYTES + body.length);
    encoded.writeUInt32BE(body.length);
    encoded[4] = isBytes ? KIND.bytes : KIND.json;
    encoded.set(body, HEADER_BYTES);
    this.#socket.write(encoded);
    if (this.#socket.writableLength > MAX_UNSENT_BYTES) this.#socket.destroy(new Error('The peer is not reading.'));
  }

  /** Closes once what was sent has left. */
  end(): void {
    this.#socket.end();
  }

  destroy(): void {
    this.#socket.destroy();
  }

  #read(chunk: Buffer, listener: ChannelListener<Incoming>): void {
    this.#unread = this.#unread.length === 0 ? chunk : Buffer.concat([this.#unread, chunk]);
    while (this.#unread.length >= HEADER_BYTES && !this.#socket.destroyed) {
      const end = HEADER_BYTES + this.#unread.readUInt32BE();
      if (end > MAX_FRAME_BYTES) throw new Error(`A frame is over the limit of ${MAX_FRAME_BYTES} bytes.`);
      if (this.#unread.length < end) return;
      const [kind, body] = [this.#unread[4], this.#unread.subarray(HEADER_BYTES, end)];
      this.#unread = this.#unread.subarray(end);
      listener.onFrame(kind === KIND.bytes ? body : JSON.parse(body.toString()));
    }
  }
}
