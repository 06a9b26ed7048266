import { BEAT_INTERVAL_MS, type FromTab, SILENCE_LIMIT_MS, type ToTab } from '@farhand/protocol';
import { serverReachable } from './server.ts';

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 5000;
const LATE_BEAT_MS = BEAT_INTERVAL_MS + 1000;
/** After a person has acted: how long until a silent socket is pinged, and then until it counts as stalled. */
const PING_AFTER_MS = 700;
const STALLED_AFTER_MS = 1300;
/** A dial into a dead network hangs. Every third gets the whole silence limit, for a link that is only slow. */
const DIAL_MS = 3000;
const BROKEN = 1006;

export interface ConnectionHandlers {
  /** Whether there is anything to connect for. */
  isWanted(): boolean;
  /** With `hasChannels` false, the socket may never be used. */
  url(hasChannels: boolean): URL;
  /** `followsSilence` if the socket before this one was never seen to close. */
  onOpen(followsSilence: boolean): void;
  onStall(isStalled: boolean): void;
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
  /** The next step of a check on a socket that should have answered. */
  #check: ReturnType<typeof setTimeout> | undefined;
  #followsSilence = false;
  #heardAt = 0;
  #failures = 0;

  constructor(handlers: ConnectionHandlers) {
    this.#handlers = handlers;
    document.addEventListener('visibilitychange', () => document.hidden || this.#wake());
    window.addEventListener('online', () => this.#wake());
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

  expectFrame(): void {
    if (!this.isOpen) return;
    const stall = (): void => {
      this.#handlers.onStall(true);
      this.#race();
      this.#check = setTimeout(stall, DIAL_MS);
    };
    this.#check ??= setTimeout(() => {
      this.send({ type: 'ping' });
      this.#check = setTimeout(stall, STALLED_AFTER_MS);
    }, PING_AFTER_MS);
  }

  #endCheck(): void {
    clearTimeout(this.#check);
    this.#check = undefined;
    this.#handlers.onStall(false);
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
    socket.onopen = (): void => this.#opened();
    socket.onclose = ({ code }): void => this.#break(code);
    socket.onmessage = ({ data }): void => {
      const frame: ToTab | ArrayBuffer = typeof data === 'string' ? JSON.parse(data) : data;
      this.#failures = 0;
      this.#endCheck();
      this.#allowSilence(SILENCE_LIMIT_MS);
      if ('type' in frame && frame.type === 'pong') this.#dismissSpare();
      this.#handlers.onFrame(frame);
    };
    this.#socket = socket;
    this.#allowSilence(this.#failures % 3 === 2 ? SILENCE_LIMIT_MS : DIAL_MS);
  }

  #opened(): void {
    const followsSilence = this.#followsSilence;
    this.#followsSilence = false;
    this.#allowSilence(SILENCE_LIMIT_MS);
    this.#handlers.onOpen(followsSilence);
  }

  #allowSilence(ms: number): void {
    this.#heardAt = Date.now();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#followsSilence ||= this.isOpen;
      this.#break(BROKEN);
    }, ms);
  }

  #drop(): void {
    this.#endCheck();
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
    this.#followsSilence ||= this.isOpen;
    this.#drop();
    this.#handlers.onBreak(BROKEN, 0);
    this.#connect();
  }

  /** Timers stand still while a device sleeps, so the silence is judged by the wall clock. */
  #wake(): void {
    if (!this.isOpen || Date.now() - this.#heardAt > LATE_BEAT_MS) this.#redial();
    else this.#race();
  }

  #race(): void {
    close(this.#spare);
    const spare = this.#dial(false);
    this.#spare = spare;
    this.send({ type: 'ping' });
    spare.onopen = (): void => {
      this.#spare = undefined;
      this.#drop();
      this.#handlers.onBreak(BROKEN, 0);
      this.#followsSilence = true;
      this.#use(spare);
      this.#opened();
    };
  }

  /** A browser reports a socket that is closed while it connects as a fault. */
  #dismissSpare(): void {
    const spare = this.#spare;
    if (spare) spare.onopen = (): void => close(spare);
  }
}
