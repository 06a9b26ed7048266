import type { ScreenFrame, TerminalSize } from '@farhand/protocol';
import type { Screen } from './screen.ts';
import { AckWindow } from './window.ts';

/** The API drops a viewer at 1 MiB queued, so a viewer is never owed more than this. */
export const MAX_UNACKNOWLEDGED_BYTES = 768 * 1024;
/** Small enough that a beat, or another session's key, is soon through the shared link. */
const FRAME_BYTES = 32 * 1024;

export interface ViewerOutlet {
  send(frame: ScreenFrame | Uint8Array): void;
  end(): void;
}

/** One viewer's stream. It never makes the program wait: a viewer a window behind skips to a snapshot. */
export class Viewer {
  visible = true;
  /** A person's own terminal cannot be reset, so scrollback that it was sent again would show twice. */
  keepsScrollback = false;
  wantedSize: TerminalSize | undefined;
  readonly #outlet: ViewerOutlet;
  readonly #screen: Screen;
  readonly #window = new AckWindow();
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

  /** Takes output that the screen has already parsed. */
  output(bytes: Buffer): void {
    if (this.#owed) return;
    this.#backlog.push(bytes);
    this.#backlogBytes += bytes.length;
    this.#flush();
    if (this.#backlogBytes > this.#window.size) this.redraw('screen');
  }

  acknowledge(total: number): void {
    this.#window.acknowledge(total, performance.now());
    this.#flush();
  }

  redraw(extent: 'full' | 'screen'): void {
    this.#owed = this.keepsScrollback && !this.#lacksScrollback ? 'screen' : extent;
    this.#lacksScrollback = extent === 'screen';
    this.#snapshot = Buffer.alloc(0);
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
    if (this.#owed && this.#window.room > 0) {
      this.#snapshot = Buffer.from(this.#screen.snapshot(this.#owed === 'full'));
      this.#owed = undefined;
      this.#outlet.send({ type: 'snapshot', ...this.#screen.size });
    }
    this.#snapshot = this.#sendPart(this.#snapshot);
    if (this.#backlogBytes > 0 && this.#window.room > 0) {
      const rest = this.#sendPart(Buffer.concat(this.#backlog));
      this.#backlog = [rest];
      this.#backlogBytes = rest.length;
    }
    if (!this.#owed && this.#snapshot.length + this.#backlogBytes === 0) this.#sendExit();
  }

  /** Sends as much as the window allows, and returns the rest. */
  #sendPart(bytes: Buffer): Buffer {
    let rest = bytes;
    while (rest.length > 0 && this.#window.room > 0) {
      const frame = rest.subarray(0, Math.min(FRAME_BYTES, this.#window.room));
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
