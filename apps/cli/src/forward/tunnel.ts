import { EventEmitter, once } from 'node:events';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, LinkPeer } from '@farhand/protocol';
import { Streams } from '@farhand/protocol/streams';
import type { Socket } from '../client/socket.ts';

/** A new connection waits this long for a server that is starting again. */
const SERVER_WAIT_MS = 10_000;
/** It waits this long for its turn, when too many are open. */
const TURN_WAIT_MS = 60_000;
/** What the server asks for with each such refusal. */
const TURN_RETRY_MS = 1000;

export const SERVER_AWAY = 'The connection to the server broke. Reconnecting.';

/** Carries every connection of a forward on one WebSocket at a time, so that they cost the server one request in all. */
export class Tunnel {
  #streams: Streams | undefined;
  readonly #events = new EventEmitter().setMaxListeners(0);

  /** Returns what takes the socket's frames. Its connections break when it closes. */
  attach(socket: Socket): (data: Buffer, isBinary: boolean) => void {
    const streams = new Streams({ send: (frame) => peer.send(frame) });
    const peer = new LinkPeer({
      serves: {},
      calls: {},
      handlers: {},
      send: (data) => socket.send(data),
      onStreamFrame: (frame) => streams.receive(frame),
      onSilence: () => socket.terminate(),
      // A newer server may send frames that this version has no use for.
      onViewerFrame: () => {},
      onError: () => {},
    });
    socket.once('close', () => {
      this.#streams = undefined;
      peer.close();
      streams.close();
    });
    this.#streams = streams;
    this.#events.emit('attached');
    return (data, isBinary) => peer.receive(isBinary ? data : data.toString());
  }

  get isAttached(): boolean {
    return this.#streams !== undefined;
  }

  /** One connection to the forwarded port. */
  async connect(): Promise<Duplex> {
    const giveUpAt = performance.now() + TURN_WAIT_MS;
    for (; ; await sleep(TURN_RETRY_MS)) {
      try {
        return (await (await this.#whenAttached()).open(null)).bytes;
      } catch (error) {
        if (!(error instanceof Failure && error.code === 'rate_limited') || performance.now() > giveUpAt) throw error;
      }
    }
  }

  async #whenAttached(): Promise<Streams> {
    if (!this.#streams)
      await Promise.allSettled([once(this.#events, 'attached', { signal: AbortSignal.timeout(SERVER_WAIT_MS) })]);
    if (!this.#streams) throw new Failure('unavailable', SERVER_AWAY);
    return this.#streams;
  }
}
