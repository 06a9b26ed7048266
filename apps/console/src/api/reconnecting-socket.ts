import { SILENCE_LIMIT_MS } from '@farhand/protocol';
import { type Channel, DENIED, tabSocket } from './tab-socket.ts';

type Handlers = {
  /** Asked again for each attempt, so that it can carry a cursor. */
  url(): URL;
  onOpen?(): void;
  onFrame(data: string | ArrayBuffer): void;
  /** The connection, or an attempt at one, has ended. Another follows. */
  onBreak(): void;
  /** Access was taken back. No attempt follows. */
  onDenied?(): void;
};

/** A route's WebSocket, as a channel of the tab's. It opens again when it breaks or falls silent, until it is closed. */
export class ReconnectingSocket {
  readonly #channel: Channel;
  #silence: ReturnType<typeof setTimeout> | undefined;

  constructor(handlers: Handlers) {
    const expectFrame = (): void => {
      clearTimeout(this.#silence);
      this.#silence = setTimeout(() => {
        this.close();
        tabSocket.add(this.#channel);
        handlers.onBreak();
      }, SILENCE_LIMIT_MS);
    };
    this.#channel = {
      request() {
        expectFrame();
        return { url: handlers.url() };
      },
      onOpen: () => handlers.onOpen?.(),
      onFrame(data) {
        expectFrame();
        handlers.onFrame(data);
      },
      onClose: (code) => {
        clearTimeout(this.#silence);
        if (code !== DENIED) return handlers.onBreak();
        this.close();
        handlers.onDenied?.();
      },
    };
    tabSocket.add(this.#channel);
  }

  /** Dropped while disconnected. */
  send(data: string | Uint8Array<ArrayBuffer>): void {
    tabSocket.send(this.#channel, data);
  }

  close(): void {
    clearTimeout(this.#silence);
    tabSocket.remove(this.#channel);
  }
}
