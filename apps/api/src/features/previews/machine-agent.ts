import { Agent, type ClientRequest } from 'node:http';
import { Duplex, finished } from 'node:stream';

/** Behind HTTP/2 a page asks for hundreds of files at once, and the rest wait for one of these. */
const MAX_CONNECTIONS = 32;
/** Less than dev servers keep an idle connection, so that none is closed just as it is used again. */
const IDLE_MS = 1500;
/** For a dev server to close its side of an idle connection. */
const GOODBYE_MS = 5000;

type Done = (error?: Error | null) => void;

/** A stream as the HTTP client wants its socket: there at once, so that it counts against the limit while it opens. */
class Connection extends Duplex {
  /** Set while no request has it. */
  idleTimer: NodeJS.Timeout | undefined;
  readonly #open: () => Promise<Duplex>;
  #stream: Duplex | undefined;

  constructor(open: () => Promise<Duplex>) {
    super({ allowHalfOpen: false });
    this.#open = open;
  }

  // The proxy library and Node set these TCP options, which are the business of the machine's own socket.
  readonly ref = (): this => this;
  readonly setTimeout = (): this => this;
  readonly setNoDelay = (): this => this;
  readonly setKeepAlive = (): this => this;

  override _construct(done: Done): void {
    this.#open().then((stream) => {
      this.#stream = stream;
      stream.on('data', (bytes) => this.destroyed || this.push(bytes) || stream.pause());
      stream.on('end', () => this.push(null));
      finished(stream, (error) => error && this.destroy(error));
      done();
    }, done);
  }

  override _read(): void {
    this.#stream?.resume();
  }

  override _writev(chunks: { chunk: Buffer }[], done: Done): void {
    this.#stream?.write(Buffer.concat(chunks.map(({ chunk }) => chunk)), done);
  }

  override _final(done: Done): void {
    this.#stream?.end(done);
  }

  override _destroy(error: Error | null, done: Done): void {
    clearTimeout(this.idleTimer);
    const stream = this.#stream;
    // A reset of an idle connection would put an error in the dev server's log.
    if (!error && (this.idleTimer || stream?.readableEnded)) {
      stream?.end().resume();
      setTimeout(() => stream?.destroy(), GOODBYE_MS).unref();
    } else stream?.destroy();
    done(error);
  }
}

/** Makes HTTP connections of streams to a machine, and keeps them for the next request, which saves it a round trip. */
export class MachineAgent extends Agent {
  readonly #open: () => Promise<Duplex>;

  constructor(open: () => Promise<Duplex>) {
    super({ keepAlive: true, maxSockets: MAX_CONNECTIONS });
    this.#open = open;
  }

  override createConnection(): Duplex {
    return new Connection(this.#open);
  }

  override keepSocketAlive(connection: Connection): boolean {
    connection.idleTimer = setTimeout(() => connection.destroy(), IDLE_MS).unref();
    return true;
  }

  override reuseSocket(connection: Connection, request: ClientRequest): void {
    super.reuseSocket(connection, request);
    clearTimeout(connection.idleTimer);
    connection.idleTimer = undefined;
  }
}
