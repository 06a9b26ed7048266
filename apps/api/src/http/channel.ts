import { EventEmitter } from 'node:events';
import { encodeChannelFrame, type ToTab } from '@farhand/protocol';
import type { WebSocket } from 'ws';

type Sent = (error?: Error) => void;

/** What a route needs of a WebSocket, so that a channel can stand in for one. */
export interface RouteSocket {
  readonly bufferedAmount: number;
  readonly isPaused: boolean;
  send(data: string | Uint8Array, options?: { binary?: boolean }, done?: Sent): void;
  on(event: 'message', listener: (data: Buffer, isBinary: boolean) => void): unknown;
  on(event: 'pong' | 'close', listener: () => void): unknown;
  ping(): void;
  pause(): void;
  resume(): void;
  close(code: number): void;
  terminate(): void;
}

/** The socket that a tab's channels share. It is not read while any of them is in `paused`. */
export interface Carrier {
  socket: WebSocket;
  paused: Set<Channel>;
}

export const SERVER_ERROR = 1011;

/** One channel of a tab's socket. */
export class Channel extends EventEmitter implements RouteSocket {
  readonly id: number;
  bufferedAmount = 0;
  readonly #carrier: Carrier;
  readonly #closed = new AbortController();

  constructor(id: number, carrier: Carrier) {
    super();
    this.id = id;
    this.#carrier = carrier;
  }

  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  get isPaused(): boolean {
    return this.#carrier.paused.has(this);
  }

  /** Resolves when the frame has been written, or the socket has gone. */
  tell(frame: ToTab): Promise<unknown> {
    return new Promise((resolve) => this.#carrier.socket.send(JSON.stringify(frame), resolve));
  }

  send(data: string | Uint8Array, { binary = typeof data !== 'string' } = {}, done?: Sent): void {
    if (this.closed.aborted) {
      done?.(new Error('The channel is closed.'));
      return;
    }
    const bytes = typeof data === 'string' ? Buffer.from(data) : data;
    const frame = encodeChannelFrame({ channel: this.id, isText: !binary, bytes });
    this.bufferedAmount += frame.length;
    this.#carrier.socket.send(frame, (error) => {
      this.bufferedAmount -= frame.length;
      done?.(error);
    });
  }

  ping(): void {
    // The tab's socket is pinged for all its channels, and each hears the pong.
  }

  pause(): void {
    if (this.closed.aborted) return;
    this.#carrier.paused.add(this);
    this.#carrier.socket.pause();
  }

  resume(): void {
    const { paused, socket } = this.#carrier;
    if (paused.delete(this) && paused.size === 0) socket.resume();
  }

  close(code: number): void {
    if (!this.closed.aborted) void this.tell({ type: 'closed', channel: this.id, code });
    this.end();
  }

  terminate(): void {
    this.close(SERVER_ERROR);
  }

  /** Closes it without a word, for a tab that asked for that or has gone. */
  end(): void {
    if (this.closed.aborted) return;
    this.#closed.abort();
    this.resume();
    this.emit('close');
  }
}
