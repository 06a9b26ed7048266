import type { Socket } from 'node:net';
import { Failure } from '@farhand/protocol';
import { breakOff, joinStreams, noticeResets } from '@farhand/protocol/streams';
import { oneLine } from '../terminal/print.ts';
import type { Tunnel } from './tunnel.ts';

/** Joins local connections to the tunnel. It tells of each distinct failure once, until the forward works again. */
export class Connections {
  readonly #tunnel: Tunnel;
  readonly #open = new Set<Socket>();
  readonly #told = new Set<string>();
  #isFailing = false;

  constructor(tunnel: Tunnel) {
    this.#tunnel = tunnel;
  }

  async accept(socket: Socket): Promise<void> {
    this.#open.add(noticeResets(socket));
    // A client's own break is passed on, and is no failure of the forward.
    socket.on('error', () => {}).once('close', () => this.#open.delete(socket));
    try {
      const stream = await this.#tunnel.connect();
      this.worksAgain();
      stream.once('error', (error) => error instanceof Failure && this.#tellIfAttached(error));
      joinStreams(stream, socket);
    } catch (error) {
      // Whoever is waiting for a turn has not found the forward broken.
      if (!(error instanceof Failure && error.code === 'rate_limited')) this.#isFailing = true;
      this.#tellIfAttached(error as Error);
      breakOff(socket);
    }
  }

  failing(message: string): void {
    this.#isFailing = true;
    this.#tell(message);
  }

  worksAgain(message: string = 'Forwarding again.'): void {
    if (!this.#isFailing) return;
    this.#isFailing = false;
    this.#told.clear();
    console.error(message);
  }

  /** An exit would close them cleanly, and what was cut short would pass for whole. */
  breakAll(): void {
    for (const socket of this.#open) breakOff(socket);
  }

  /** Without a socket to the server, that is the cause of every failure, and it is told by whoever reconnects. */
  #tellIfAttached({ message }: Error): void {
    if (this.#tunnel.isAttached) this.#tell(message);
  }

  #tell(message: string): void {
    if (!this.#told.has(message)) console.error(oneLine(message));
    this.#told.add(message);
  }
}
