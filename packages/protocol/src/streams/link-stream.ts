import { Duplex } from 'node:stream';
import { Failure } from '../failure.ts';
import { STREAM_CREDIT_BYTES } from '../limits.ts';
import { maskSecrets } from '../secrets.ts';
import type { StreamFrame } from '../stream-frames.ts';

/** Charged for each frame besides its bytes, so that credit also bounds the memory of very small ones. */
const FRAME_COST = 256;
const CREDIT_STEP = STREAM_CREDIT_BYTES / 4;

/** The connection that a stream is on. */
export interface Carrier {
  send(frame: StreamFrame): void;
  /** Asks for `sendNext` to be called when it is this stream's turn. */
  hasBytes(stream: LinkStream): void;
  closed(stream: LinkStream): void;
}

/** One end of one stream. It ends only if every byte came, and is otherwise destroyed with a `Failure`. */
export class LinkStream extends Duplex {
  readonly id: number;
  readonly #carrier: Carrier;
  #writing: { bytes: Uint8Array; done(): void } | undefined;
  #credit = STREAM_CREDIT_BYTES;
  /** A null is the end. */
  readonly #unread: (Uint8Array | null)[] = [];
  #isWanted = false;
  /** What the other end has spent and not got back, and how much of that has been read. */
  #spent = 0;
  #read = 0;
  #sentEnd = false;
  #heardEnd = false;
  #isBroken = false;

  constructor(id: number, carrier: Carrier) {
    super();
    this.id = id;
    this.#carrier = carrier;
    // It may break before its user has it. `pipeline` still finds that out, from `errored`.
    this.on('error', () => {});
  }

  /** Sends one frame if it can, and says how many bytes that was. */
  sendNext(mostBytes: number): number {
    const writing = this.#writing;
    if (!writing || this.destroyed || this.#credit <= FRAME_COST) return 0;
    const bytes = writing.bytes.subarray(0, Math.min(mostBytes, this.#credit - FRAME_COST));
    writing.bytes = writing.bytes.subarray(bytes.length);
    this.#credit -= bytes.length + FRAME_COST;
    this.#carrier.send({ type: 'stream.bytes', stream: this.id, bytes });
    if (writing.bytes.length > 0) this.#carrier.hasBytes(this);
    else {
      this.#writing = undefined;
      writing.done();
    }
    return bytes.length;
  }

  addCredit(bytes: number): void {
    this.#credit += bytes;
    if (this.#writing) this.#carrier.hasBytes(this);
  }

  /** Null is the end. */
  receive(bytes: Uint8Array | null): void {
    if (bytes) this.#spent += bytes.length + FRAME_COST;
    if (this.#heardEnd || this.#spent > STREAM_CREDIT_BYTES) {
      this.destroy(new Failure('invalid_request', 'The other end sent more than it was allowed to.'));
      return;
    }
    this.#heardEnd = bytes === null;
    this.#unread.push(bytes);
    this.#feedReader();
  }

  /** For when the other end knows already, or cannot be told. */
  break(failure: Failure): void {
    this.#isBroken = true;
    this.destroy(failure);
  }

  /** The other end then has nothing more to do with it, though bytes may still wait here to be read. */
  get isComplete(): boolean {
    return this.#sentEnd && this.#heardEnd;
  }

  override _read(): void {
    this.#isWanted = true;
    this.#feedReader();
  }

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    const buffers = chunks.map(({ chunk }) => chunk);
    const bytes = buffers.length === 1 ? (buffers[0] as Buffer) : Buffer.concat(buffers);
    if (bytes.length === 0) {
      done();
      return;
    }
    this.#writing = { bytes, done };
    this.#carrier.hasBytes(this);
  }

  override _final(done: () => void): void {
    this.#sentEnd = true;
    this.#carrier.send({ type: 'stream.end', stream: this.id });
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#unread.length = 0;
    if (!this.#isBroken && !this.isComplete) {
      const { code, message } =
        error instanceof Failure
          ? error
          : new Failure('unavailable', 'The program at the other end broke the connection.');
      this.#carrier.send({ type: 'stream.reset', stream: this.id, code, message: maskSecrets(message) });
    }
    this.#carrier.closed(this);
    done(error);
  }

  #feedReader(): void {
    while (this.#isWanted && this.#unread.length > 0) {
      const bytes = this.#unread.shift() as Uint8Array | null;
      if (bytes) this.#read += bytes.length + FRAME_COST;
      this.#isWanted = false;
      // A push may itself lead to the next `_read`.
      if (this.push(bytes)) this.#isWanted = true;
    }
    if (this.#read < CREDIT_STEP || this.#heardEnd || this.destroyed) return;
    this.#carrier.send({ type: 'stream.credit', stream: this.id, bytes: this.#read });
    this.#spent -= this.#read;
    this.#read = 0;
  }
}
