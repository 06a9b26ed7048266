import { LinkPeer, MAX_FORWARDED_CONNECTIONS, SOCKET_CLOSE, type StreamFrame } from '@farhand/protocol';
import { type OpenedStream, Streams } from '@farhand/protocol/streams';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import type { WebSocket } from 'ws';
import { TryLater } from '../../platform/rate-limits.ts';

const PROTOCOL_ERROR = 1002;
/** Each asks the database, whose connections every request needs. */
const MAX_OPENING = 16;
/** Twice the streams' largest window, so only a client that acknowledges what it has not read gets there. */
const MAX_UNSENT_BYTES = 8 * 2 ** 20;

/** Joins each stream that a client opens on its socket to one connection on the machine. The frames are the link's. */
export class ForwardRelay {
  readonly #socket: WebSocket;
  readonly #streams: Streams;
  readonly #peer: LinkPeer<Record<string, never>, Record<string, never>>;
  /** The streams that the client has asked for, and that have no answer yet. */
  readonly #unanswered = new Set<number>();

  constructor(log: Logger, socket: WebSocket, connect: () => Promise<OpenedStream>) {
    const opening = pLimit(MAX_OPENING);
    const open = async (): Promise<OpenedStream> => {
      if (this.#streams.count > MAX_FORWARDED_CONNECTIONS || opening.pendingCount >= MAX_FORWARDED_CONNECTIONS)
        throw new TryLater(`One forward carries ${MAX_FORWARDED_CONNECTIONS} connections at once. Close some.`, 1);
      return opening(connect);
    };
    this.#socket = socket;
    this.#streams = new Streams({
      send: (frame) => this.#send(frame),
      serve: { open, onError: (err) => log.error({ err }, 'opening a forwarded connection failed') },
    });
    this.#peer = new LinkPeer({
      serves: {},
      calls: {},
      handlers: {},
      send: (data) => (socket.bufferedAmount > MAX_UNSENT_BYTES ? socket.terminate() : socket.send(data)),
      onStreamFrame: (frame) => this.#receive(frame),
      onViewerFrame: () => this.close(PROTOCOL_ERROR),
      onSilence: () => socket.terminate(),
      onError: (err) => log.debug({ err }, 'skipped a frame of a forward'),
    });
    socket.on('message', (data: Buffer, isBinary) => this.#peer.receive(isBinary ? data : data.toString()));
    socket.on('close', () => this.close(SOCKET_CLOSE.detached));
  }

  /** Breaks every connection at once, whether or not the client answers. */
  close(code: number): void {
    this.#peer.close();
    this.#streams.close();
    this.#socket.close(code);
  }

  #send(frame: StreamFrame): void {
    if (frame.type === 'stream.opened' || frame.type === 'stream.reset') this.#unanswered.delete(frame.stream);
    this.#peer.send(frame);
  }

  #receive(frame: StreamFrame): void {
    if (frame.type === 'stream.open') this.#unanswered.add(frame.stream);
    else if (frame.type === 'stream.reset') this.#unanswered.delete(frame.stream);
    // Until a stream is open it counts against no limit of the machine's, so it may hold no memory.
    if (frame.type === 'stream.bytes' && this.#unanswered.has(frame.stream)) this.close(PROTOCOL_ERROR);
    else this.#streams.receive(frame);
  }
}
