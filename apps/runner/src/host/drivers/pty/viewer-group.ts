import type { TerminalSize, ViewerFrame } from '@farhand/protocol';
import { elapsed } from '../../../os/elapsed.ts';
import { DEFAULT_SIZE, isCramped, type Screen } from './screen.ts';
import { withoutQueries } from './sequences.ts';
import { Viewer, type ViewerOutlet } from './viewer.ts';

/** Output this soon after a send waits for more to join it. An echo, which follows a key, never waits. */
const COALESCE_MS = 4;
const COALESCE_LENGTH = 32 * 1024;
const SETTLE_MS = 300;
/** A flood that is past a viewer's rate limit is shown as snapshots, this far apart. */
const FLOOD_SCREEN_MS = 40;
/** A window that is left open at a desk is in use only this long after its last key. */
const IN_USE_MS = 120_000;
/** A viewer whose link flickers is back by then. */
const REGROW_MS = 500;

/** All the viewers of one screen. The one who typed last owns its size. */
export class ViewerGroup {
  readonly viewers = new Set<Viewer>();
  resizedAt = 0;
  readonly #screen: Screen;
  readonly #resizeProgram: (size: TerminalSize) => void;
  readonly #settle = setTimeout(() => this.#each((viewer) => viewer.settle()), SETTLE_MS).unref();
  #owner: Viewer | undefined;
  #ownedAt = 0;
  #unsent = '';
  #sentAt = 0;
  #timer: NodeJS.Timeout | undefined;
  #resumeTimer: NodeJS.Timeout | undefined;
  #exit: { code: number | null } | undefined;

  constructor(screen: Screen, resizeProgram: (size: TerminalSize) => void) {
    this.#screen = screen;
    this.#resizeProgram = resizeProgram;
  }

  join(outlet: ViewerOutlet, ownTerminal?: TerminalSize): Viewer {
    this.#applySize(ownTerminal);
    this.#flush();
    const viewer = new Viewer(outlet, this.#screen);
    viewer.keepsScrollback = ownTerminal !== undefined;
    this.viewers.add(viewer);
    if (ownTerminal) this.#giveSizeTo(viewer);
    if (this.#exit) viewer.finish(this.#exit.code);
    return viewer;
  }

  /** A phone's size does not outlast its look, since cards and tools read the screen too. */
  leave(viewer: Viewer): void {
    this.viewers.delete(viewer);
    setTimeout(() => {
      if (this.viewers.size > 0 || !isCramped(this.#screen.size)) return;
      this.#owner = undefined;
      this.#applySize(DEFAULT_SIZE);
    }, REGROW_MS).unref();
  }

  /** Takes whole sequences that the screen already has. */
  output(text: string): void {
    if (this.viewers.size === 0) return;
    this.#settle.refresh();
    if (this.#allAwaitSnapshots()) return;
    this.#unsent += text;
    if (this.#unsent.length >= COALESCE_LENGTH || performance.now() - this.#sentAt >= COALESCE_MS) this.#flush();
    else this.#timer ??= setTimeout(() => this.#flush(), COALESCE_MS);
  }

  receive(viewer: Viewer, frame: ViewerFrame): void {
    if (frame.type === 'ack') {
      // An acknowledgement may bring a snapshot, which already holds what is unsent.
      if (viewer.isOwedSnapshot) this.#flush();
      viewer.acknowledge(frame.bytes);
    }
    if (frame.type === 'visibility') viewer.visible = frame.visible;
    if (frame.type === 'resize') {
      viewer.wantedSize = { cols: frame.cols, rows: frame.rows };
      if (frame.claim || (frame.claimIfFree && !this.#isInUse())) this.#giveSizeTo(viewer);
      this.#applySize();
    }
  }

  typed(viewer: Viewer): void {
    this.#giveSizeTo(viewer);
    this.#applySize();
    this.#flush();
    viewer.typed();
    this.#sentAt = 0;
  }

  finish(code: number | null): void {
    this.#exit = { code };
    this.#each((viewer) => viewer.finish(code));
  }

  #giveSizeTo(viewer: Viewer): void {
    this.#owner = viewer;
    this.#ownedAt = Date.now();
  }

  #isInUse(): boolean {
    const owner = this.#owner;
    return (
      owner !== undefined && this.viewers.has(owner) && owner.visible && elapsed(Date.now(), this.#ownedAt) < IN_USE_MS
    );
  }

  #applySize(wanted: TerminalSize | undefined = this.#owner?.wantedSize): void {
    const { cols, rows } = this.#screen.size;
    if (!wanted || this.#exit || (wanted.cols === cols && wanted.rows === rows)) return;
    this.#flush();
    this.#screen.terminal.resize(wanted.cols, wanted.rows);
    this.#resizeProgram(wanted);
    this.resizedAt = Date.now();
    this.#each((viewer) => viewer.redraw('full'));
  }

  #allAwaitSnapshots(): boolean {
    for (const viewer of this.viewers) if (!viewer.isOwedSnapshot) return false;
    return true;
  }

  #each(act: (viewer: Viewer) => void): void {
    this.#flush();
    for (const viewer of this.viewers) act(viewer);
  }

  #flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#unsent === '') return;
    const bytes = Buffer.from(withoutQueries(this.#unsent));
    this.#unsent = '';
    this.#sentAt = performance.now();
    for (const viewer of this.viewers) {
      viewer.output(bytes);
      if (viewer.paused) this.#resumeTimer ??= setTimeout(() => this.#resume(), FLOOD_SCREEN_MS);
    }
  }

  #resume(): void {
    this.#each((viewer) => viewer.resume());
    this.#resumeTimer = undefined;
  }
}
