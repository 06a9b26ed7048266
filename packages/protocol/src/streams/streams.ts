import type { Duplex, Readable } from 'node:stream';
import { Failure } from '../failure.ts';
import { PendingRequests } from '../pending-requests.ts';
import type { StreamFrame, StreamHead } from '../stream-frames.ts';
import { joinStreams } from './join.ts';
import { type Carrier, LinkStream } from './link-stream.ts';
import { Marks, SendWindow } from './send-window.ts';
import { noteSpent } from './spent-buffers.ts';

const MAX_FRAME_BYTES = 256 * 1024;
/** Finding a file in a checkpoint may take git a while. */
const OPEN_DEADLINE_MS = 30_000;
/** Streams rest this long after a key, so that its echo has the processor and the line to itself. */
const KEY_REST_MS = 2;

/** What a target is joined to: bytes to send, or a connection in both directions. */
export type StreamSource = StreamHead & { bytes: Readable | Duplex };

/** Its user must end it or destroy it. */
export type OpenedStream = StreamHead & { bytes: Duplex };

export interface StreamsOptions {
  send(frame: StreamFrame): void;
  /** The end that opens streams has none. */
  serve?: StreamServer;
}

interface StreamServer {
  /** Refuses a target with a `Failure`. */
  open(target: unknown): Promise<StreamSource>;
  /** `open` threw something else. */
  onError(error: unknown): void;
}

/**
 * One end's lossless byte streams on one connection. Each has its own credit, so a reader that stalls holds up no other,
 * and they take turns within one window. It knows no socket.
 */
export class Streams {
  readonly #options: StreamsOptions;
  readonly #streams = new Map<number, LinkStream>();
  readonly #opening = new PendingRequests();
  /** In the order of their turns. */
  readonly #ready = new Set<LinkStream>();
  readonly #window = new SendWindow();
  readonly #arrivals = new Marks();
  readonly #carrier: Carrier;
  #isSending = false;
  #isResting = false;
  #closedBy: Failure | undefined;

  constructor(options: StreamsOptions) {
    this.#options = options;
    this.#carrier = {
      send: (frame) => options.send(frame),
      hasBytes: (stream) => {
        this.#ready.add(stream);
        this.#sendReady();
      },
      closed: (stream) => {
        this.#streams.delete(stream.id);
        this.#ready.delete(stream);
      },
    };
  }

  get count(): number {
    return this.#streams.size;
  }

  /** Rejects with the other end's `Failure`, or with `Unanswered`. */
  async open(target: unknown): Promise<OpenedStream> {
    if (this.#closedBy) throw this.#closedBy;
    let bytes!: LinkStream;
    try {
      const head = await this.#opening.send('a stream', OPEN_DEADLINE_MS, (id) => {
        bytes = this.#add(id);
        this.#options.send({ type: 'stream.open', stream: id, target });
      });
      return { ...(head as StreamHead), bytes };
    } catch (error) {
      bytes.destroy();
      throw error;
    }
  }

  receive(frame: StreamFrame): void {
    if (this.#closedBy) return;
    if (frame.type === 'stream.arrived') {
      this.#window.arrived();
      this.#sendReady();
      return;
    }
    const stream = this.#streams.get(frame.stream);
    switch (frame.type) {
      case 'stream.open':
        if (this.#options.serve && !stream) void this.#serve(this.#options.serve, frame.stream, frame.target);
        break;
      case 'stream.opened':
        this.#opening.resolve(frame.stream, frame.head);
        break;
      case 'stream.bytes':
        if (this.#arrivals.pass(frame.bytes.length) > 0) this.#options.send({ type: 'stream.arrived' });
        stream?.receive(frame.bytes);
        noteSpent(frame.bytes.length);
        break;
      case 'stream.end':
        stream?.receive(null);
        break;
      case 'stream.credit':
        stream?.addCredit(frame.bytes);
        break;
      case 'stream.reset': {
        const failure = new Failure(frame.code, frame.message);
        this.#opening.reject(frame.stream, failure);
        stream?.break(failure);
      }
    }
  }

  /** Someone is typing over the same connection, so streams leave more room. */
  noteKey(): void {
    this.#window.noteKey();
    if (this.#isResting || this.count === 0) return;
    this.#isResting = true;
    setTimeout(() => {
      this.#isResting = false;
      this.#sendReady();
    }, KEY_REST_MS);
  }

  /** For when the connection has gone. A stream that has all its bytes is left to be read. */
  close(): void {
    this.#closedBy ??= new Failure(
      'runner_offline',
      'The link to the machine broke. Try again once it is back online.',
    );
    this.#opening.rejectAll(this.#closedBy);
    for (const stream of this.#streams.values()) if (!stream.isComplete) stream.break(this.#closedBy);
  }

  #add(id: number): LinkStream {
    const stream = new LinkStream(id, this.#carrier);
    this.#streams.set(id, stream);
    return stream;
  }

  async #serve({ open, onError }: StreamServer, id: number, target: unknown): Promise<void> {
    const stream = this.#add(id);
    try {
      const { bytes, ...head } = await open(target);
      if (!stream.destroyed) this.#options.send({ type: 'stream.opened', stream: id, head });
      joinStreams(stream, bytes);
    } catch (error) {
      if (!(error instanceof Failure)) onError(error);
      stream.destroy(
        error instanceof Failure ? error : new Failure('internal', 'It could not be opened; the log has the cause.'),
      );
    }
  }

  #sendReady(): void {
    if (this.#isSending || this.#isResting) return;
    this.#isSending = true;
    try {
      // A stream with more to send goes to the back of the set, where this loop meets it again.
      for (const stream of this.#ready) {
        if (this.#window.isFull) return;
        this.#ready.delete(stream);
        const sent = stream.sendNext(Math.min(MAX_FRAME_BYTES, this.#window.frameBytes));
        this.#window.sent(sent);
        noteSpent(sent);
      }
    } finally {
      this.#isSending = false;
    }
  }
}
