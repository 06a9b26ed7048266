import { SILENCE_LIMIT_MS, type SOCKET_CLOSE } from '@farhand/protocol';

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 5000;
/** Only its type is imported, since its module would bring zod into the page. */
const DENIED: (typeof SOCKET_CLOSE)['denied'] = 4403;

type Handlers = {
  /** Asked again for each attempt, so that it can carry a cursor. */
  url(): URL;
  onOpen?(): void;
  onFrame(data: string | ArrayBuffer): void;
  /** The connection, or an attempt at one, has ended. Another follows. */
  onBreak(): void;
  /** Access was taken back. No attempt follows. */
  onDenied?(): void;
};

export function openSocket(url: URL): WebSocket {
  return new WebSocket(url.href.replace(/^http/, 'ws'));
}

/** A WebSocket that reconnects when it breaks or hears nothing for too long, until it is closed. */
export class ReconnectingSocket {
  readonly #handlers: Handlers;
  readonly #closed = new AbortController();
  #socket: WebSocket | undefined;
  /** While there is a socket, its silence deadline; otherwise the next attempt. */
  #timer: ReturnType<typeof setTimeout> | undefined;
  #heardAt = 0;
  #failures = 0;

  constructor(handlers: Handlers) {
    this.#handlers = handlers;
    const { signal } = this.#closed;
    document.addEventListener('visibilitychange', () => this.#wake(), { signal });
    window.addEventListener('online', () => this.#wake(), { signal });
    this.#open();
  }

  /** Dropped while disconnected, since a late keystroke would reach a screen that the person never saw. */
  send(data: string | Uint8Array<ArrayBuffer>): void {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(data);
  }

  close(): void {
    this.#closed.abort();
    this.#drop();
  }

  #open(): void {
    this.#drop();
    const socket = openSocket(this.#handlers.url());
    socket.binaryType = 'arraybuffer';
    socket.onopen = (): void => this.#handlers.onOpen?.();
    socket.onclose = ({ code }): void => (code === DENIED ? this.#giveUp() : this.#break());
    socket.onmessage = ({ data }): void => {
      this.#failures = 0;
      this.#expectFrame();
      this.#handlers.onFrame(data);
    };
    this.#socket = socket;
    this.#expectFrame();
  }

  #expectFrame(): void {
    this.#heardAt = Date.now();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#break(), SILENCE_LIMIT_MS);
  }

  #drop(): void {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    Object.assign(this.#socket, { onopen: null, onclose: null, onmessage: null }).close();
    this.#socket = undefined;
  }

  #giveUp(): void {
    this.close();
    this.#handlers.onDenied?.();
  }

  #break(): void {
    this.#drop();
    const ceiling = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, MAX_RETRY_MS);
    this.#timer = setTimeout(() => this.#open(), ceiling * (0.5 + Math.random() / 2));
    this.#handlers.onBreak();
  }

  /** Timers stand still while a device sleeps, so on waking the silence is judged by the wall clock. */
  #wake(): void {
    if (document.hidden) return;
    if (this.#socket && Date.now() - this.#heardAt >= SILENCE_LIMIT_MS) this.#break();
    if (!this.#socket && !this.#closed.signal.aborted) this.#open();
  }
}
