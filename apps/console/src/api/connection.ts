import { BEAT_INTERVAL_MS, type FromTab, SILENCE_LIMIT_MS, type ToTab } from '@farhand/protocol';
import { serverReachable } from './client.ts';

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 5000;
const LATE_BEAT_MS = BEAT_INTERVAL_MS + 1000;
const BROKEN = 1006;

export interface ConnectionHandlers {
  /** Whether there is anything to connect for. */
  isWanted(): boolean;
  /** With `hasChannels` false, the socket may never be used. */
  url(hasChannels: boolean): URL;
  onOpen(): void;
  onFrame(frame: ToTab | ArrayBuffer): void;
  /** The socket, or an attempt at one, has ended. `failures` counts those in a row, and is 0 if we ended it. */
  onBreak(code: number, failures: number): void;
}

export function retryMs(failures: number): number {
  return Math.min(FIRST_RETRY_MS * 2 ** failures, MAX_RETRY_MS) * (0.5 + Math.random() / 2);
}

function close(socket: WebSocket | undefined): void {
  if (socket) Object.assign(socket, { onopen: null, onclose: null, onmessage: null }).close();
}

/** A WebSocket that reconnects when it breaks or hears nothing for too long, and at once when the device wakes. */
export class Connection {
  readonly #handlers: ConnectionHandlers;
  #socket: WebSocket | undefined;
  /** Dialled when the socket is in doubt. It takes over if it opens before that one answers a ping. */
  #spare: WebSocket | undefined;
  /** While there is a socket, its silence deadline; otherwise the next attempt. */
  #timer: ReturnType<typeof setTimeout> | undefined;
  #heardAt = 0;
  #failures = 0;

  constructor(handlers: ConnectionHandlers) {
    this.#handlers = handlers;
    document.addEventListener('visibilitychange', () => document.hidden || this.#wake());
    window.addEventListener('online', () => this.#redial());
  }

  get isOpen(): boolean {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  /** It waits for the present task to end, so that channels which come together go in one address. */
  start(): void {
    this.#timer ??= setTimeout(() => this.#connect());
  }

  send(frame: FromTab | Uint8Array<ArrayBuffer>): void {
    if (this.isOpen) this.#socket?.send('type' in frame ? JSON.stringify(frame) : frame);
  }

  #dial(hasChannels: boolean): WebSocket {
    const socket = new WebSocket(this.#handlers.url(hasChannels).href.replace(/^http/, 'ws'));
    socket.binaryType = 'arraybuffer';
    return socket;
  }

  #connect(): void {
    this.#drop();
    if (this.#handlers.isWanted()) this.#use(this.#dial(true));
  }

  #use(socket: WebSocket): void {
    socket.onopen = (): void => this.#handlers.onOpen();
    socket.onclose = ({ code }): void => this.#break(code);
    socket.onmessage = ({ data }): void => {
      const frame: ToTab | ArrayBuffer = typeof data === 'string' ? JSON.parse(data) : data;
      this.#failures = 0;
      this.#expectFrame();
      if ('type' in frame && frame.type === 'pong') this.#dismissSpare();
      this.#handlers.onFrame(frame);
    };
    this.#socket = socket;
    this.#expectFrame();
  }

  #expectFrame(): void {
    this.#heardAt = Date.now();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#break(BROKEN), SILENCE_LIMIT_MS);
  }

  #drop(): void {
    clearTimeout(this.#timer);
    close(this.#socket);
    close(this.#spare);
    this.#socket = this.#spare = this.#timer = undefined;
  }

  #break(code: number): void {
    this.#drop();
    // Chromium delays new sockets by seconds after many have failed. Offline, it can still reach a server on loopback.
    const retry = (): void => (navigator.onLine || serverReachable.get() ? this.#connect() : this.#break(BROKEN));
    this.#timer = setTimeout(retry, retryMs(this.#failures++));
    if (this.#handlers.isWanted()) this.#handlers.onBreak(code, this.#failures);
  }

  #redial(): void {
    this.#drop();
    this.#handlers.onBreak(BROKEN, 0);
    this.#connect();
  }

  /** Timers stand still while a device sleeps, so the silence is judged by the wall clock. */
  #wake(): void {
    if (!this.isOpen || Date.now() - this.#heardAt > LATE_BEAT_MS) {
      this.#redial();
      return;
    }
    close(this.#spare);
    const spare = this.#dial(false);
    this.#spare = spare;
    this.send({ type: 'ping' });
    spare.onopen = (): void => {
      this.#spare = undefined;
      this.#drop();
      this.#handlers.onBreak(BROKEN, 0);
      this.#use(spare);
      this.#handlers.onOpen();
    };
  }

  /** A browser reports a socket that is closed while it connects as a fault. */
  #dismissSpare(): void {
    const spare = this.#spare;
    if (spare) spare.onopen = (): void => close(spare);
  }
}
