import type { FollowFrame, TimelineEvent } from '@farhand/protocol';
import type { TimelineOwner } from '../../api/client.ts';
import { client, failedWith } from '../../api/client.ts';
import { refresh } from '../../api/query-client.ts';
import { ReconnectingSocket } from '../../api/reconnecting-socket.ts';
import { Store } from '../../lib/store.ts';
import { joinPieces } from './pieces.ts';

const PAGE_EVENTS = 200;
/** Kept for a reader at the end. Older events load again on scrolling back. */
export const FOLLOWING_EVENTS = 1000;
/** Kept around a reader who has scrolled back. Past this, newer events wait on the server. */
const MAX_EVENTS = 3000;
/** A page that begins in mid-reply is read further back, for at most this many more. */
const MAX_REPLY_PAGES = 25;
const TAIL = { before: 2 ** 31 - 1 };
const RETRY_MS = 2000;
/** Frames that come this close together are drawn at once, so that a flood costs few renders. */
const GATHER_MS = 30;

/** The event that a search led to, and the words that matched in it. */
export type Hit = { event: TimelineEvent; text?: string };
type Wanted = { at: number; text?: string };
type Range = { before: number } | { after: number };

export type TimelineState = {
  /** Consecutive but for joined pieces, oldest first. Undefined until the first page has come. */
  events: TimelineEvent[] | undefined;
  /** `events` are what the browser kept. The server's replace them whole, since after a restore they may differ. */
  isCopy: boolean;
  /** The newest event number known, which may lie beyond `events`. */
  head: number;
  /** The reader is at the end, and stays there as it grows. */
  atEnd: boolean;
  link: 'connecting' | 'following' | 'reconnecting' | 'stopped' | 'denied';
  /** Why the latest page did not load. */
  error: Error | null;
  hit?: Hit;
};

const lastOf = (events: TimelineEvent[] | undefined): number => events?.at(-1)?.seq ?? 0;

export function hasNewer({ events, head }: TimelineState): boolean {
  return lastOf(events) < head;
}

async function readEvents({ kind, id }: TimelineOwner, range: Range, limit: number): Promise<TimelineEvent[]> {
  return (await client.call(`GET /v1/${kind}/{id}/events`, { id, query: { ...range, limit } })).items;
}

const tailsAhead = new Map<string, Promise<TimelineEvent[] | undefined>>();

/** Asks for a timeline's end before its page is drawn. If that fails, the page asks again and shows why. */
export function readAhead(owner: TimelineOwner): void {
  tailsAhead.set(
    owner.id,
    readEvents(owner, TAIL, PAGE_EVENTS).catch(() => undefined),
  );
  // A page that is drawn much later, such as after a sign-in, needs a newer one.
  setTimeout(() => tailsAhead.delete(owner.id), RETRY_MS);
}

/** A bounded window on a session's or a chat's timeline, which moves with its reader. */
export class Timeline extends Store<TimelineState> {
  readonly #owner: TimelineOwner;
  /** Ahead of what is published, while frames are being gathered. */
  #latest = this.get();
  #gathering: ReturnType<typeof setTimeout> | undefined;
  #following = new AbortController();
  #paging = false;

  constructor(owner: TimelineOwner, copy?: TimelineEvent[]) {
    super({ events: copy, isCopy: !!copy, head: 0, atEnd: true, link: 'connecting', error: null });
    this.#owner = owner;
  }

  stop(): void {
    this.#following.abort();
  }

  dropCopy(): void {
    if (this.#latest.isCopy) this.#update({ events: undefined, isCopy: false, atEnd: true });
  }

  setAtEnd(atEnd: boolean): void {
    if (atEnd !== this.#latest.atEnd) this.#update({ atEnd });
  }

  jumpToEnd(): void {
    if (hasNewer(this.#latest)) void this.follow();
    else this.setAtEnd(true);
  }

  async loadOlder(): Promise<void> {
    const first = this.#latest.events?.[0]?.seq ?? 1;
    const older = first > 1 && !this.#latest.isCopy && (await this.#adjoining({ before: first }));
    const { events } = this.#latest;
    if (older && events?.[0]?.seq === first) this.#update({ events: [...older, ...events].slice(0, MAX_EVENTS) });
  }

  async loadNewer(): Promise<void> {
    const newer = hasNewer(this.#latest) && (await this.#adjoining({ after: lastOf(this.#latest.events) }));
    if (newer) this.#update({ events: this.#joined(newer).slice(-MAX_EVENTS) });
  }

  /** Follows until `stop()`, with the reader at the end or at the event that is wanted. */
  async follow(wanted?: Wanted): Promise<void> {
    this.#following.abort();
    this.#following = new AbortController();
    const { signal } = this.#following;
    if (this.#latest.link === 'following') this.#update({ link: 'connecting' });
    const tail = await this.#page(TAIL);
    const isFarBack = wanted && wanted.at < (tail?.[0]?.seq ?? 0);
    const place = wanted ? undefined : this.#placeInCopy();
    let events = tail;
    if (isFarBack) events = await this.#around(wanted.at);
    else if (place && place < (tail?.[0]?.seq ?? 0)) events = await this.#page({ after: place - 1 });
    if (signal.aborted) return;
    if (events) {
      const event = events.find(({ seq }) => seq === wanted?.at);
      const hit = event && { event, text: wanted?.text };
      this.#update({ events, isCopy: false, head: lastOf(tail), atEnd: !hit && !place, hit });
      const socket = this.#connect();
      signal.addEventListener('abort', () => socket.close());
    } else if (failedWith(this.#latest.error, 'not_found', 'forbidden')) {
      this.dropCopy();
      this.#update({ link: 'stopped' });
    } else {
      this.#update({ link: 'reconnecting' });
      const retry = (): unknown => signal.aborted || this.follow(wanted);
      setTimeout(retry, RETRY_MS);
      addEventListener('online', retry, { signal });
    }
  }

  /** Where the copy begins, if its reader has scrolled back in it and must not be moved. */
  #placeInCopy(): number | undefined {
    const { isCopy, atEnd, events } = this.#latest;
    return isCopy && !atEnd ? events?.[0]?.seq : undefined;
  }

  #connect(): ReconnectingSocket {
    const { kind, id } = this.#owner;
    let after = 0;
    return new ReconnectingSocket({
      url: () => {
        after = Math.max(this.#latest.head, lastOf(this.#latest.events));
        return client.urlOf(`GET /v1/${kind}/{id}/events/socket`, { id, query: { after } });
      },
      onBreak: () => this.#update({ link: 'reconnecting' }),
      onDenied: () => {
        this.#update({ link: 'denied' });
        refresh();
      },
      onFrame: (data) => {
        const frame: FollowFrame = JSON.parse(data as string);
        if (frame.type === 'events') this.#append(frame.items);
        if (frame.type !== 'beat') return;
        // A server that has less than we do was restored from a backup, and will number its events anew.
        if (frame.head < after) void this.follow();
        else if (this.#latest.link !== 'following') this.#update({ link: 'following', error: null });
      },
    });
  }

  #append(items: TimelineEvent[]): void {
    const joined = this.#joined(items);
    const events = this.#latest.atEnd ? joined.slice(-FOLLOWING_EVENTS) : joined.slice(0, MAX_EVENTS);
    const changed = lastOf(events) !== lastOf(this.#latest.events);
    this.#latest = { ...this.#latest, head: lastOf(items), ...(changed && { events }) };
    this.#gathering ??= setTimeout(() => this.#update({}), GATHER_MS);
  }

  /** The window with those of `items` that carry straight on from it. */
  #joined(items: TimelineEvent[]): TimelineEvent[] {
    const { events = [] } = this.#latest;
    const next = items.findIndex(({ seq }) => seq === lastOf(events) + 1);
    return next < 0 ? events : joinPieces([...events, ...items.slice(next)]);
  }

  /** Large events end a page early, so each side is read outwards from the event. */
  async #around(seq: number): Promise<TimelineEvent[] | undefined> {
    const older = await this.#page({ before: seq }, PAGE_EVENTS / 2);
    const newer = older && (await this.#page({ after: Math.max(0, seq - 1) }, PAGE_EVENTS / 2));
    return older && newer && [...older, ...newer];
  }

  async #adjoining(range: Range): Promise<TimelineEvent[] | undefined> {
    if (this.#paging) return undefined;
    this.#paging = true;
    const items = await this.#page(range);
    this.#paging = false;
    return items;
  }

  async #page(range: Range, limit = PAGE_EVENTS): Promise<TimelineEvent[] | undefined> {
    const ahead = range === TAIL ? tailsAhead.get(this.#owner.id) : undefined;
    tailsAhead.delete(this.#owner.id);
    try {
      const read = (part: Range): Promise<TimelineEvent[]> => readEvents(this.#owner, part, limit);
      let items = (await ahead) ?? (await read(range));
      for (let pages = 0; 'before' in range && items[0]?.type === 'assistant.delta' && pages < MAX_REPLY_PAGES; pages++)
        items = [...(await read({ before: items[0].seq })), ...items];
      this.#latest = { ...this.#latest, error: null };
      return joinPieces(items);
    } catch (error) {
      this.#update({ error: error as Error });
      return undefined;
    }
  }

  #update(change: Partial<TimelineState>): void {
    clearTimeout(this.#gathering);
    this.#gathering = undefined;
    this.#latest = { ...this.#latest, ...change };
    this.set(this.#latest);
  }
}
