// A watched query is read once over HTTP. The server then pushes each new answer, and the query runs again on those.
import type { Answer, Argument, Input, Item, ListRoute } from '@farhand/client';
import { TAG_HEADER, type WatchedAnswer, type WatchedRoute } from '@farhand/protocol';
import type { Query, QueryCacheNotifyEvent, QueryFunctionContext, QueryKey } from '@tanstack/react-query';
import { createClient } from './client.ts';
import { request } from './over-socket.ts';
import { type Channel, socketFailures, tabSocket } from './tab-socket.ts';

const JUST_READ_MS = 1000;

/** The client, for the routes that can be watched. */
export interface WatchingClient {
  call<Name extends WatchedRoute>(route: Name, ...input: Argument<Input<Name>>): Promise<Answer<Name>>;
  list<Name extends WatchedRoute & ListRoute>(route: Name, ...input: Argument<Input<Name>>): Promise<Item<Name>[]>;
}

interface Options {
  /** Also while the tab is hidden. */
  inBackground?: boolean;
  /** Once this says yes of the query's data, it is not watched any longer. */
  isFinal?(data: never): boolean;
}

export type PageContext = QueryFunctionContext<QueryKey, string | undefined>;

/** One GET that a query made. */
interface Read extends Channel {
  answer?: WatchedAnswer;
  /** While it is, nothing is pushed, since the two answers could arrive in either order. */
  isInFlight: boolean;
  /** The query's latest run made it. */
  isUsed: boolean;
  /** When it last came over HTTP, and when the server last said that it is true. */
  readAt: number;
  confirmedAt: number;
}

class WatchedQuery {
  options: Options = {};
  readonly client: WatchingClient = createClient((url, init) => this.#fetch(url, init));
  readonly #query: Query;
  readonly #reads = new Map<string, Read>();
  /** `due` while a pushed answer waits for a run to end. */
  #replay: 'due' | 'starting' | 'running' | undefined;

  constructor(query: Query) {
    this.#query = query;
  }

  get isWatched(): boolean {
    const { data, status } = this.#query.state;
    return status !== 'success' || !this.options.isFinal?.(data as never);
  }

  onEvent(event: QueryCacheNotifyEvent): void {
    const action = event.type === 'updated' ? event.action : undefined;
    if (action?.type === 'fetch') this.#onRun(action.meta?.fetchMore !== undefined);
    if (action?.type === 'success' && !action.manual)
      for (const [url, read] of this.#reads) if (!read.isUsed) this.#forget(url);
    if (action?.type === 'success' && action.manual) {
      // A write's answer was put in the cache, and may be older than what the server last pushed.
      for (const read of this.#reads.values()) read.answer = undefined;
      this.askAgain();
    }
    if (this.#replay === 'due') this.#runAgain();
    this.sync();
  }

  /** Has the server watch its reads for as long as the query is shown. */
  sync(): void {
    const isWanted = this.isWatched && this.#query.isActive() && (!document.hidden || this.options.inBackground);
    for (const read of this.#reads.values())
      if (isWanted && !read.isInFlight) tabSocket.add(read);
      else tabSocket.remove(read);
  }

  /** Has the server read them now, if it is watching. */
  askAgain(): boolean {
    const reads = [...this.#reads.values()];
    if (socketFailures.get() || reads.length === 0 || !reads.every((read) => tabSocket.has(read))) return false;
    for (const read of reads) {
      read.readAt = 0;
      tabSocket.remove(read);
    }
    this.sync();
    return true;
  }

  #onRun(addsPage: boolean): void {
    if (this.#replay !== 'due') this.#replay = this.#replay === 'starting' ? 'running' : undefined;
    if (!addsPage) for (const read of this.#reads.values()) read.isUsed = false;
  }

  #runAgain(): void {
    this.#replay = 'due';
    if (this.#query.state.fetchStatus !== 'idle') return;
    this.#replay = 'starting';
    // A failure is in the query's state.
    void Promise.allSettled([this.#query.fetch()]);
  }

  #forget(url: string): void {
    const read = this.#reads.get(url);
    if (read) tabSocket.remove(read);
    this.#reads.delete(url);
  }

  async #fetch(url: string, init: RequestInit): Promise<Response> {
    const held = this.#reads.get(url);
    if (this.#replay === 'running' && held?.answer) {
      held.isUsed = true;
      return new Response(held.answer.body, { status: held.answer.status });
    }
    this.#forget(url);
    const read = this.#newRead(url);
    this.#reads.set(url, read);
    try {
      const response = await request(url, init);
      const [{ status, headers }, body] = [response, await response.clone().text()];
      read.answer = { status, body, tag: headers.get(TAG_HEADER) ?? undefined };
      if (response.ok) read.readAt = read.confirmedAt = Date.now();
      return response;
    } finally {
      read.isInFlight = false;
      this.sync();
    }
  }

  #newRead(url: string): Read {
    const read: Read = {
      isInFlight: true,
      isUsed: true,
      readAt: 0,
      confirmedAt: 0,
      request: () => ({
        url: new URL(url),
        tag: read.answer?.tag,
        isJustRead: Date.now() - read.readAt < JUST_READ_MS,
      }),
      onAnswer: (answer) => {
        Object.assign(read, { answer, confirmedAt: Date.now() });
        this.#runAgain();
      },
      onCurrent: () => {
        read.confirmedAt = Date.now();
        const dataUpdatedAt = Math.min(...Array.from(this.#reads.values(), (each) => each.confirmedAt));
        const { state } = this.#query;
        if (state.status === 'success' && dataUpdatedAt > state.dataUpdatedAt) this.#query.setState({ dataUpdatedAt });
      },
    };
    return read;
  }
}

const WATCHED = new WeakMap<object, WatchedQuery>();

export function watchOf(query: object): WatchedQuery | undefined {
  return WATCHED.get(query);
}

/** A `queryFn` that the server keeps up to date. `read` must make its requests through the client that it is given. */
export function watched<Data, Context extends { client: QueryFunctionContext['client']; queryKey: QueryKey }>(
  read: (api: WatchingClient, context: Context) => Promise<Data>,
  options: Options = {},
): (context: Context) => Promise<Data> {
  return (context) => {
    const query = context.client.getQueryCache().find({ queryKey: context.queryKey }) as Query;
    const watch = WATCHED.get(query) ?? new WatchedQuery(query);
    WATCHED.set(query, watch);
    watch.options = options;
    return read(watch.client, context);
  };
}
