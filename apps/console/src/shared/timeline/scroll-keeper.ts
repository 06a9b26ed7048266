import { scrollToHit } from './scroll-to-hit.ts';
import { FOLLOWING_EVENTS, type Hit, hasNewer, type Timeline } from './timeline.ts';

const NEAR_END_PX = 32;
/** A page is fetched this far ahead of the reader. */
const NEAR_EDGE_PX = 400;
/** Scroll positions are fractional, and sizes are rounded. */
const ROUNDING_PX = 1.5;
/** An older page can absorb a row, such as a result whose call it brings, so more than one is remembered. */
const ANCHOR_ROWS = 8;

function sizesOf({ scrollHeight, clientHeight }: HTMLElement): string {
  return `${scrollHeight} in ${clientHeight}`;
}

/** Keeps the reader's place as rows come, go and change size: the end, or the rows that they are looking at. */
export class ScrollKeeper {
  readonly #timeline: Timeline;
  readonly #box: HTMLElement;
  readonly #rows: HTMLElement;
  #top = 0;
  #sizes = '';
  #revealed: Hit | undefined;
  #anchors: { row: HTMLElement; offset: number }[] = [];

  constructor(timeline: Timeline, box: HTMLElement, rows: HTMLElement) {
    this.#timeline = timeline;
    this.#box = box;
    this.#rows = rows;
  }

  /** Call after anything that may have moved the rows or the reader. */
  readonly settle = (): void => {
    const [box, timeline] = [this.#box, this.#timeline];
    const state = timeline.get();
    if (state.hit && state.hit !== this.#revealed) {
      // A feed that is hidden, or has not drawn these events yet, cannot scroll to the hit.
      if (box.clientHeight === 0 || this.#rows.dataset.hit !== String(state.hit.event.seq)) return;
      this.#revealed = state.hit;
      scrollToHit(box, state.hit.text);
      this.#remember();
    }
    const end = box.scrollHeight - box.clientHeight;
    // Rows that shrink pull the position up. That must not count as the reader scrolling.
    const from = Math.min(this.#top, end);
    const moved = box.scrollTop - from;
    // They may also have grown again since. So after a change of size, only a long move counts as scrolling.
    const pulled = state.atEnd && this.#sizes !== sizesOf(box) && -moved < box.clientHeight / 2;
    const up = moved < 0 && !pulled && end - box.scrollTop > ROUNDING_PX;

    if (state.atEnd && !up) box.scrollTop = end;
    else {
      const anchor = this.#anchors.find(({ row }) => row.isConnected);
      const shift = anchor ? anchor.row.offsetTop - anchor.offset : 0;
      if (shift !== 0) box.scrollTop = this.#top + moved + shift;
      timeline.setAtEnd(!hasNewer(state) && end - box.scrollTop < (moved > 0 ? NEAR_END_PX : ROUNDING_PX));
    }
    this.#remember();

    // Folded events can leave a page too short to scroll.
    const unfilled = end === 0 && !state.error && (state.events?.length ?? 0) < FOLLOWING_EVENTS;
    if (unfilled || (up && box.scrollTop < NEAR_EDGE_PX)) void timeline.loadOlder();
    else if (moved > 0 && end - box.scrollTop < NEAR_EDGE_PX) void timeline.loadNewer();
  };

  #remember(): void {
    this.#top = this.#box.scrollTop;
    this.#sizes = sizesOf(this.#box);
    const rows = [...this.#rows.children] as HTMLElement[];
    const first = rows.findLastIndex((row) => row.offsetTop <= this.#top);
    this.#anchors = rows.slice(Math.max(0, first), first + ANCHOR_ROWS).map((row) => ({ row, offset: row.offsetTop }));
  }
}
