import type { FollowFrame, Page, TimelineEvent } from '@farhand/protocol';
import { request } from '../api/request.ts';
import { SteadySocket } from '../api/steady-socket.ts';
import { Store } from '../api/store.ts';

const PAGE_EVENTS = 200;
/** Kept for a reader at the end. Older events load again on scrolling back. */
const FOLLOWING_EVENTS = 1000;
/** Kept for a reader who has scrolled back, whose rows should not go from under them. */
const MOST_EVENTS = 20_000;
const TAIL = 2 ** 31 - 1;
const RETRY_MS = 2000;

export type TimelineState = {
  /** Consecutive, oldest first. Undefined until the first page has come. */
  events: TimelineEvent[] | undefined;
  link: 'connecting' | 'following' | 'reconnecting';
  /** Why the latest page did not load. */
  error: Error | null;
};

/** A window on a session's or a chat's timeline: its tail, then all that follows, and older pages on request. */
export class Timeline extends Store<TimelineState> {
  readonly #path: string;
  #loadingOlder = false;
  readerAtEnd = true;

  constructor(path: string) {
    super({ events: undefined, link: 'connecting', error: null });
    this.#path = path;
  }

  /** Follows until the returned function is called. */
  follow(): () => void {
    let stopped = false;
    let socket: SteadySocket | undefined;
    let retry: ReturnType<typeof setTimeout> | undefined;

    const start = async (): Promise<void> => {
      socket?.close();
      const events = await this.#pageBefore(TAIL);
      if (stopped) return;
      if (events) {
        this.#update({ events });
        socket = this.#connect(start);
      } else {
        this.#update({ link: 'reconnecting' });
        retry = setTimeout(start, RETRY_MS);
      }
    };
    void start();

    return () => {
      stopped = true;
      clearTimeout(retry);
      socket?.close();
    };
  }

  async loadOlder(): Promise<void> {
    const first = this.get().events?.[0]?.seq ?? 1;
    if (first === 1 || this.#loadingOlder) return;
    this.#loadingOlder = true;
    const older = await this.#pageBefore(first);
    this.#loadingOlder = false;
    const { events } = this.get();
    if (older && events?.[0]?.seq === first) this.#update({ events: [...older, ...events] });
  }

  #connect(startOver: () => void): SteadySocket {
    let after = 0;
    return new SteadySocket({
      path: () => {
        after = this.#last();
        return `${this.#path}/events/socket?after=${after}`;
      },
      onBreak: () => this.#update({ link: 'reconnecting' }),
      onFrame: (data) => {
        const frame: FollowFrame = JSON.parse(data as string);
        if (frame.type === 'events') this.#append(frame.items);
        if (frame.type !== 'beat') return;
        // A server that has less than we do was restored from a backup, and will number its events anew.
        if (frame.head < after) startOver();
        else if (this.get().link !== 'following') this.#update({ link: 'following' });
      },
    });
  }

  #append(items: TimelineEvent[]): void {
    const last = this.#last();
    const events = [...(this.get().events ?? []), ...items.filter((event) => event.seq > last)];
    this.#update({ events: events.slice(this.readerAtEnd ? -FOLLOWING_EVENTS : -MOST_EVENTS) });
  }

  async #pageBefore(seq: number): Promise<TimelineEvent[] | undefined> {
    try {
      const page = await request<Page<TimelineEvent>>('GET', `${this.#path}/events?before=${seq}&limit=${PAGE_EVENTS}`);
      this.#update({ error: null });
      return page.items;
    } catch (error) {
      this.#update({ error: error as Error });
      return undefined;
    }
  }

  #last(): number {
    return this.get().events?.at(-1)?.seq ?? 0;
  }

  #update(change: Partial<TimelineState>): void {
    this.set({ ...this.get(), ...change });
  }
}
