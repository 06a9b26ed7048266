import { setTimeout as sleep } from 'node:timers/promises';
import { BEAT_INTERVAL_MS, ERROR_STATUS, type OpenChannel, SILENCE_LIMIT_MS, TAG_HEADER } from '@farhand/protocol';
import { tagOf } from '../../http/answer-tag.ts';
import type { Channel } from '../../http/channel.ts';
import type { InOrg } from '../../platform/context.ts';
import { changedTopic, urgentTopic } from '../../platform/org-changes.ts';

/** Between two reads, however urgent. */
const LEAST_REST_MS = 20;
const REST_MS = 1000;
/** A server that reads slowly reads less often. */
const REST_PER_READ = 10;
const MOST_REST_MS = 3000;

export interface Watched extends Pick<OpenChannel, 'tag' | 'isJustRead'> {
  /** For a route that is read by the clock. */
  everyMs: number | undefined;
  /** Runs the route as the tab's member, and counts it as a request until `use` has ended. Resolves to false if there are too many. */
  read(use: (response: Response) => Promise<void>): Promise<boolean>;
}

/** Reads one GET again whenever its answer may have changed, and sends the answer if it has. */
export class Watch {
  readonly #channel: Channel;
  readonly #watched: Watched;
  #tag: string | undefined;
  #isAway = false;
  /** When the last read ended, and since when another has been due. */
  #readAt: number | undefined;
  #dueSince: number | undefined;
  #hurry = new AbortController();

  constructor(channel: Channel, watched: Watched) {
    this.#channel = channel;
    this.#watched = watched;
    this.#tag = watched.tag;
  }

  /** Whether the last answer can be taken as true now. One that is read by the clock says so once after each read. */
  get isCurrent(): boolean {
    const isRecent = (time = Number.NEGATIVE_INFINITY): boolean => performance.now() - time < BEAT_INTERVAL_MS;
    if (this.#watched.everyMs) return isRecent(this.#readAt);
    return this.#readAt !== undefined && (this.#dueSince === undefined || isRecent(this.#dueSince));
  }

  /** Until the channel closes. */
  async run({ bus, orgId }: InOrg): Promise<void> {
    const { closed } = this.#channel;
    const { everyMs, isJustRead } = this.#watched;
    const hurry = (): void => this.#hurry.abort();
    closed.addEventListener('abort', hurry);
    if (!everyMs) closed.addEventListener('abort', bus.subscribe(urgentTopic(orgId), hurry));
    else if (isJustRead) await this.#rest(everyMs);

    // The interval is for what changes with the time alone, and for a wake-up that was lost.
    for await (const _ of bus.watch(changedTopic(orgId), everyMs ?? SILENCE_LIMIT_MS, closed)) {
      this.#hurry = new AbortController();
      const startedAt = performance.now();
      await this.#read();
      const restMs = Math.min(Math.max(REST_MS, REST_PER_READ * (performance.now() - startedAt)), MOST_REST_MS);
      await sleep(LEAST_REST_MS);
      // A machine that was away is asked again as soon as it may be back.
      await this.#rest(everyMs && !this.#isAway ? everyMs : restMs);
    }
  }

  async #read(): Promise<void> {
    this.#dueSince ??= performance.now();
    while (!(await this.#watched.read((response) => this.#send(response)))) {
      await sleep(REST_MS);
      if (this.#channel.closed.aborted) return;
    }
    [this.#readAt, this.#dueSince] = [performance.now(), undefined];
  }

  async #send(response: Response): Promise<void> {
    const [channel, body] = [this.#channel.id, await response.text()];
    const tag = response.ok ? (response.headers.get(TAG_HEADER) ?? undefined) : tagOf(body);
    const isNew = tag !== this.#tag;
    [this.#tag, this.#isAway] = [tag, response.status === ERROR_STATUS.runner_offline];
    if (isNew) await this.#channel.tell({ type: 'answer', channel, status: response.status, tag, body });
    else if (this.#readAt === undefined) await this.#channel.tell({ type: 'beat', current: [channel] });
  }

  async #rest(ms: number): Promise<void> {
    // It rejects only when it is cut short.
    await Promise.allSettled([sleep(ms, undefined, { signal: this.#hurry.signal })]);
  }
}
