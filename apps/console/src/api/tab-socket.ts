import {
  decodeChannelFrame,
  encodeChannelFrame,
  type OpenChannel,
  type SOCKET_CLOSE,
  type ToTab,
  type WatchedAnswer,
} from '@farhand/protocol';
import { Store } from '../lib/store.ts';
import { Connection, retryMs } from './connection.ts';
import { noteReached, SERVER_URL, withIdentity } from './server.ts';

/** Channels that fit in the socket's address open a round trip sooner. Proxies take 8 KB. */
const MAX_ADDRESS_CHARACTERS = 6000;

/** Only their types are imported, since their module would bring zod into the page. */
export const NOT_OPENED: (typeof SOCKET_CLOSE)['notOpened'] = 4400;
export const DENIED: (typeof SOCKET_CLOSE)['denied'] = 4403;

export interface Channel {
  /** Asked again for each attempt, so that it can carry a cursor. */
  request(): { url: URL } & Pick<OpenChannel, 'tag' | 'isJustRead' | 'once'>;
  onOpen?(): void;
  onFrame?(data: string | ArrayBuffer): void;
  onAnswer?(answer: WatchedAnswer): void;
  /** Its last answer is still true. */
  onCurrent?(): void;
  /** It is opened again, unless it is removed. */
  onClose?(code: number): void;
}

interface Attempt {
  /** Each attempt has a new one, so nothing that was meant for an earlier one reaches it. */
  id?: number;
  isOpen?: boolean;
  failures: number;
  retry?: ReturnType<typeof setTimeout>;
}

/** How many times in a row the socket has broken or failed to open. */
export const socketFailures = new Store(0);
/** How many times it has taken the place of one that died in silence, or may have. */
export const pathsLost = new Store(0);
/** It is open, but does not answer. */
export const socketStalled = new Store(false);

/** The tab's one socket, on which every timeline, terminal and watched answer is a channel. */
class TabSocket {
  readonly #attempts = new Map<Channel, Attempt>();
  /** The channels that the server has been asked for, and has not closed. */
  readonly #asked = new Set<number>();
  #connection: Connection | undefined;
  #lastId = 0;

  /** It is open, or is being dialled and has not failed. */
  get isUsable(): boolean {
    return this.#connection?.isOpen || !socketFailures.get();
  }

  add(channel: Channel): void {
    if (this.#attempts.has(channel)) return;
    this.#attempts.set(channel, { failures: 0 });
    this.#connection ??= new Connection({
      isWanted: () => this.#attempts.size > 0,
      url: (hasChannels) => this.#address(hasChannels),
      onOpen: (followsSilence) => {
        this.#sync();
        if (followsSilence) pathsLost.set(pathsLost.get() + 1);
      },
      onStall: (isStalled) => socketStalled.get() === isStalled || socketStalled.set(isStalled),
      onFrame: (frame) => this.#receive(frame),
      onBreak: (code, failures) => this.#break(code, failures),
    });
    this.#connection.start();
    this.#sync();
  }

  /** After something that a person did. It finds out soon if the socket is dead. */
  expectFrame(): void {
    this.#connection?.expectFrame();
  }

  has(channel: Channel): boolean {
    return this.#attempts.has(channel);
  }

  remove(channel: Channel): void {
    clearTimeout(this.#attempts.get(channel)?.retry);
    if (this.#attempts.delete(channel)) this.#sync();
  }

  /** Dropped unless the channel is open, since a late keystroke would reach a screen that the person never saw. */
  send(channel: Channel, data: string | Uint8Array): void {
    const { id, isOpen } = this.#attempts.get(channel) ?? {};
    const isText = typeof data === 'string';
    const bytes = isText ? new TextEncoder().encode(data) : data;
    if (id && isOpen) this.#connection?.send(encodeChannelFrame({ channel: id, isText, bytes }));
  }

  #describe(channel: Channel): OpenChannel {
    const { url, ...known } = channel.request();
    // The socket's own address names them.
    for (const name of ['org', 'user']) url.searchParams.delete(name);
    return { channel: ++this.#lastId, path: url.href.slice(SERVER_URL.length), ...known };
  }

  #noteAsked(attempt: Attempt, { channel }: OpenChannel): void {
    clearTimeout(attempt.retry);
    Object.assign(attempt, { id: channel, retry: undefined });
    this.#asked.add(channel);
  }

  #address(hasChannels: boolean): URL {
    const open: OpenChannel[] = [];
    let url = withIdentity(new URL(`${SERVER_URL}/v1/live`));
    for (const [channel, attempt] of hasChannels ? this.#attempts : []) {
      const asked = this.#describe(channel);
      const longer = new URL(url);
      longer.searchParams.set('open', JSON.stringify([...open, asked]));
      // An address gets logged, so a request's body never goes there.
      if (asked.once || longer.href.length > MAX_ADDRESS_CHARACTERS) continue;
      open.push(asked);
      url = longer;
      this.#noteAsked(attempt, asked);
    }
    return url;
  }

  /** Closes the channels that were removed, and opens those that wait. */
  #sync(): void {
    if (!this.#connection?.isOpen) return;
    for (const id of this.#asked)
      if (!this.#find(id) && this.#asked.delete(id)) this.#connection.send({ type: 'close', channel: id });
    for (const [channel, attempt] of this.#attempts) {
      if (attempt.id || attempt.retry) continue;
      const asked = this.#describe(channel);
      this.#noteAsked(attempt, asked);
      this.#connection.send({ type: 'open', ...asked });
    }
  }

  #find(id: number): [Channel, Attempt] | undefined {
    return [...this.#attempts].find(([, attempt]) => attempt.id === id);
  }

  #receive(frame: ToTab | ArrayBuffer): void {
    noteReached();
    if (socketFailures.get()) socketFailures.set(0);
    if (!('type' in frame)) this.#pass(frame);
    else if (frame.type === 'beat') for (const id of frame.current) this.#find(id)?.[0].onCurrent?.();
    else if ('channel' in frame) {
      const [channel, attempt] = this.#find(frame.channel) ?? [];
      if (!channel || !attempt) return;
      attempt.isOpen = frame.type !== 'closed';
      if (frame.type === 'opened') channel.onOpen?.();
      if (frame.type === 'answer') channel.onAnswer?.(frame);
      if (frame.type === 'closed') this.#closed(channel, attempt, frame.code);
    }
  }

  #pass(data: ArrayBuffer): void {
    const frame = decodeChannelFrame(new Uint8Array(data));
    const [channel, attempt] = (frame && this.#find(frame.channel)) ?? [];
    if (!frame || !attempt) return;
    attempt.failures = 0;
    channel?.onFrame?.(frame.isText ? new TextDecoder().decode(frame.bytes) : frame.bytes.slice().buffer);
  }

  #closed(channel: Channel, attempt: Attempt, code: number): void {
    this.#asked.delete(attempt.id as number);
    attempt.id = undefined;
    attempt.retry = setTimeout(
      () => {
        attempt.retry = undefined;
        this.#sync();
      },
      retryMs(attempt.failures++),
    );
    channel.onClose?.(code);
  }

  #break(code: number, failures: number): void {
    this.#asked.clear();
    const channels = [...this.#attempts.keys()];
    for (const attempt of this.#attempts.values()) {
      clearTimeout(attempt.retry);
      Object.assign(attempt, { id: undefined, isOpen: false, retry: undefined });
    }
    for (const channel of channels) channel.onClose?.(code);
    if (failures) socketFailures.set(failures);
  }
}

export const tabSocket: TabSocket = new TabSocket();
