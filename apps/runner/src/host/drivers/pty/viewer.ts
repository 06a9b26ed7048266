import type { ScreenFrame, TerminalSize } from '@farhand/protocol';
import { AckWindow } from './ack-window.ts';
import { OutputRateLimit } from './rate-limit.ts';
import type { Screen } from './screen.ts';

/** The API drops a viewer at 1 MiB queued, so no more than this is ever sent and not yet acknowledged. */
export const MAX_UNACKNOWLEDGED_BYTES = 768 * 1024;
/** Small enough that a beat, or another session's key, is soon through the shared link. */
const FRAME_BYTES = 32 * 1024;
/** This much output may queue for a viewer, however small its window. After a skip, only one window's worth may. */
const BACKLOG_BYTES = 128 * 1024;

/** The first offset from `wanted` on that is not inside a character. xterm loses some characters that come in parts. */
function characterBoundary(bytes: Buffer, wanted: number): number {
  let at = wanted;
  while (((bytes[at] ?? 0) & 0xc0) === 0x80) at++;
  return at;
}

export interface ViewerOutlet {
  send(frame: ScreenFrame | Uint8Array): void;
  end(): void;
}

/** One viewer's stream. It never makes the program wait: a viewer a window behind skips to a snapshot. */
export class Viewer {
  visible = true;
  /** A person's own terminal cannot be reset, so scrollback that it was sent again would show twice. */
  keepsScrollback = false;
  /** It is over its rate limit, and gets no snapshot until `resume`. */
  paused = false;
  wantedSize: TerminalSize | undefined;
  readonly #outlet: ViewerOutlet;
  readonly #screen: Screen;
  readonly #window = new AckWindow();
  readonly #rateLimit = new OutputRateLimit();
  #snapshot: Buffer = Buffer.alloc(0);
  #backlog: Buffer[] = [];
  #backlogBytes = 0;
  /** The snapshot to send once there is room. In a flood, scrollback would be out of date at once. */
  #owed: 'full' | 'screen' | undefined = 'full';
  #lacksScrollback = false;
  #exit: { code: number | null } | undefined;

  constructor(outlet: ViewerOutlet, screen: Screen) {
    this.#outlet = outlet;
    this.#screen = screen;
    this.#flush();
  }

  get isOwedSnapshot(): boolean {
    return this.#owed !== undefined;
  }

  /** Takes output that the screen already has. */
  output(bytes: Buffer): void {
    if (this.#owed) return;
    // Output to a person's own terminal is not relayed, and its scrollback may be of any length.
    if (!this.keepsScrollback && !this.#rateLimit.spend(bytes.length, performance.now())) {
      this.paused = true;
      this.redraw('screen');
      return;
    }
    this.#backlog.push(bytes);
    this.#backlogBytes += bytes.length;
    this.#flush();
    if (this.#backlogBytes > Math.max(this.#window.size, this.#lacksScrollback ? 0 : BACKLOG_BYTES))
      this.redraw('screen');
  }

  acknowledge(total: number): void {
    this.#window.acknowledge(total, performance.now());
    this.#flush();
  }

  /** The output that follows a key, such as the prompt after Ctrl-C, does not wait for the rate limit. */
  typed(): void {
    this.#rateLimit.makeRoomForAnswer();
    this.resume();
  }

  resume(): void {
    this.paused = false;
    this.#flush();
  }

  redraw(extent: 'full' | 'screen'): void {
    this.#owed = this.keepsScrollback && !this.#lacksScrollback ? 'screen' : extent;
    // In a flood a screen is sent to its end, or one larger than the window would never be seen whole.
    if (extent === 'full' || !this.#lacksScrollback) this.#snapshot = Buffer.alloc(0);
    this.#lacksScrollback = extent === 'screen';
    this.#backlog = [];
    this.#backlogBytes = 0;
    this.#flush();
  }

  /** The output has paused, so a viewer that skipped some of it gets the scrollback. */
  settle(): void {
    if (this.#lacksScrollback) this.redraw('full');
  }

  /** `exit` follows the last output. */
  finish(code: number | null): void {
    this.settle();
    this.#exit = { code };
    this.#flush();
  }

  /** The host is leaving. A viewer that is still behind gets the last screen, if that is within the bound. */
  dismiss(): void {
    if (!this.#exit) return;
    const last = Buffer.from(this.#screen.snapshot(false));
    if (this.#window.inFlight + last.length <= MAX_UNACKNOWLEDGED_BYTES) {
      this.#outlet.send({ type: 'snapshot', ...this.#screen.size });
      this.#outlet.send(last);
    }
    this.#sendExit();
  }

  #flush(): void {
    this.#snapshot = this.#sendPart(this.#snapshot);
    if (this.#owed && !this.paused && this.#window.room > 0) {
      const snapshot = Buffer.from(this.#screen.snapshot(this.#owed === 'full'));
      this.#owed = undefined;
      this.#outlet.send({ type: 'snapshot', ...this.#screen.size });
      this.#snapshot = this.#sendPart(snapshot);
    }
    if (this.#backlogBytes > 0 && this.#window.room > 0) {
      const rest = this.#sendPart(Buffer.concat(this.#backlog));
      this.#backlog = rest.length > 0 ? [rest] : [];
      this.#backlogBytes = rest.length;
    }
    if (!this.#owed && this.#snapshot.length + this.#backlogBytes === 0) this.#sendExit();
  }

  /** Sends as much as the window allows, and returns the rest. */
  #sendPart(bytes: Buffer): Buffer {
    let rest = bytes;
    while (rest.length > 0 && this.#window.room > 0) {
      const frame = rest.subarray(0, characterBoundary(rest, Math.min(FRAME_BYTES, this.#window.room)));
      this.#window.sent(frame.length, performance.now());
      this.#outlet.send(frame);
      rest = rest.subarray(frame.length);
    }
    return rest;
  }

  #sendExit(): void {
    if (!this.#exit) return;
    this.#outlet.send({ type: 'exit', code: this.#exit.code });
    this.#outlet.end();
    this.#exit = undefined;
  }
}
