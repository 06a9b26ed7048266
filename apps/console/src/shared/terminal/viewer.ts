import type { ScreenFrame, TerminalSize, ViewerFrame } from '@farhand/protocol';
import type { Terminal } from '@xterm/xterm';
import { client } from '../../api/client.ts';
import { ReconnectingSocket } from '../../api/reconnecting-socket.ts';
import { tabSocket } from '../../api/tab-socket.ts';
import { createOverlay } from './echo/overlay.ts';
import { PredictedEcho } from './echo/predicted-echo.ts';
import { fit } from './fit.ts';
import { isFocusReport } from './mute-replies.ts';
import { keepScrollable, showEnd } from './scroll.ts';
import { StickyCtrl } from './sticky-ctrl.ts';

/** A long paste goes in pieces, so that no frame nears the server's limit. */
const INPUT_FRAME_BYTES = 16 * 1024;
/** CAN abandons any sequence or character that the bytes before a snapshot left half written. */
const CANCEL = Uint8Array.of(0x18);

/** In the middle of a line, a frame this soon after a key may be the echo of an earlier one. */
const IN_FLIGHT_MS = 500;
/** Enter, Ctrl-C and Ctrl-U. */
const LINE_ENDS = ['\r', '\x03', '\x15'];

type Ending = 'broken' | 'exited' | 'denied';

export type ViewerState =
  | { link: 'connecting' }
  | { link: 'live'; size: TerminalSize; mayLackKeys: boolean }
  | { link: Ending; heardAt: number | undefined };

/** Joins an xterm to a session's terminal socket. */
export class Viewer {
  readonly ctrl: StickyCtrl = new StickyCtrl();
  readonly #xterm: Terminal;
  readonly #frame: HTMLElement;
  readonly #report: (state: ViewerState) => void;
  readonly #socket: ReconnectingSocket;
  readonly #echo: PredictedEcho;
  readonly #resizes = new ResizeObserver(() => this.#fit());
  readonly #closed = new AbortController();
  /** Replaced at each break, so that bytes drawn late are not acknowledged on the next socket. */
  #connection = { received: 0, wanted: '' };
  #heardAt: number | undefined;
  #awaitsSnapshot = false;
  /** The last key counts as arrived once a frame has come after this time. */
  #arrivesAt = 0;
  #live: TerminalSize | undefined;
  /** Keys were typed during a break, or just before it, and that line has not been ended since. */
  #mayLackKeys = false;

  constructor(sessionId: string, xterm: Terminal, frame: HTMLElement, report: (state: ViewerState) => void) {
    this.#xterm = xterm;
    this.#frame = frame;
    this.#report = report;
    this.#echo = new PredictedEcho(xterm, createOverlay(xterm));
    this.#socket = new ReconnectingSocket({
      url: () => client.urlOf('GET /v1/sessions/{id}/terminal', { id: sessionId }),
      onOpen: () => this.#greet(),
      onFrame: (data) => {
        this.#heardAt = Date.now();
        if (typeof data === 'string') this.#control(JSON.parse(data));
        else this.#draw(new Uint8Array(data));
      },
      onBreak: () => this.#stop('broken'),
      onDenied: () => this.#stop('denied'),
    });
    xterm.onData((data) => isFocusReport(data) || this.#press(this.ctrl.apply(data)));
    xterm.onBinary((data) => this.#type(Uint8Array.from(data, (char) => char.charCodeAt(0))));
    document.addEventListener('visibilitychange', () => this.#greet(), { signal: this.#closed.signal });
    keepScrollable(xterm, frame, this.#closed.signal);
    this.#resizes.observe(frame, { box: 'border-box' });
  }

  /** Makes the session take this window's size, as typing would. */
  claimSize(): void {
    const size = fit(this.#xterm, this.#frame);
    if (size) this.#send({ type: 'resize', ...size, claim: true });
  }

  close(): void {
    this.#closed.abort();
    this.#resizes.disconnect();
    this.#echo.stop();
    this.#socket.close();
  }

  #control(frame: ScreenFrame): void {
    if (frame.type === 'snapshot') this.#reset({ cols: frame.cols, rows: frame.rows });
    if (frame.type !== 'exit') return;
    this.#socket.close();
    this.#stop('exited');
  }

  /** xterm parses later than it is written to, so the reset takes its turn behind the bytes already queued. */
  #reset(size: TerminalSize): void {
    const connection = this.#connection;
    this.#awaitsSnapshot = connection.received === 0;
    this.#xterm.write(CANCEL, () => {
      if (this.#closed.signal.aborted) return;
      const resized = size.cols !== this.#xterm.cols || size.rows !== this.#xterm.rows;
      this.#xterm.reset();
      this.#xterm.resize(size.cols, size.rows);
      if (resized) this.#fit();
      if (connection !== this.#connection) return;
      this.#echo.start();
      this.#live = size;
      this.#report({ link: 'live', size, mayLackKeys: this.#mayLackKeys });
    });
  }

  #draw(bytes: Uint8Array): void {
    const connection = this.#connection;
    connection.received += bytes.length;
    const total = connection.received;
    const isSnapshot = this.#awaitsSnapshot;
    this.#awaitsSnapshot = false;
    this.#xterm.write(bytes, () => {
      if (connection !== this.#connection) return;
      this.#send({ type: 'ack', bytes: total });
      if (isSnapshot) showEnd(this.#xterm, this.#frame);
    });
  }

  #stop(link: Ending): void {
    this.#connection = { received: 0, wanted: '' };
    this.#echo.stop();
    this.#mayLackKeys ||= !!this.#live && this.#arrivesAt > (this.#heardAt ?? 0);
    this.#live = undefined;
    this.#report({ link, heardAt: this.#heardAt });
  }

  #press(keys: string): void {
    this.#type(new TextEncoder().encode(keys));
    this.#echo.typed(keys);
    const endsLine = LINE_ENDS.includes(keys);
    this.#arrivesAt = Date.now() + (endsLine ? 0 : IN_FLIGHT_MS);
    tabSocket.expectFrame();
    if (!this.#live) this.#mayLackKeys = this.#heardAt !== undefined;
    else if (this.#mayLackKeys && endsLine) {
      this.#mayLackKeys = false;
      this.#report({ link: 'live', size: this.#live, mayLackKeys: false });
    }
  }

  #type(bytes: Uint8Array<ArrayBuffer>): void {
    for (let at = 0; at < bytes.length; at += INPUT_FRAME_BYTES) {
      this.#socket.send(bytes.subarray(at, at + INPUT_FRAME_BYTES));
    }
  }

  #fit(): void {
    const size = fit(this.#xterm, this.#frame);
    showEnd(this.#xterm, this.#frame);
    if (!size || JSON.stringify(size) === this.#connection.wanted) return;
    const claimIfFree = !this.#connection.wanted && !document.hidden;
    this.#connection.wanted = JSON.stringify(size);
    this.#send({ type: 'resize', ...size, claimIfFree });
  }

  /** Coming back to the tab counts as opening the terminal again. */
  #greet(): void {
    this.#connection.wanted = '';
    this.#send({ type: 'visibility', visible: !document.hidden });
    this.#fit();
  }

  #send(frame: ViewerFrame): void {
    this.#socket.send(JSON.stringify(frame));
  }
}
