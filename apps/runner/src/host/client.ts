import { connect } from 'node:net';
import { PendingRequests, Unanswered } from '@farhand/protocol';
import { Channel } from './channel.ts';
import type { FromHost, HostMethods, ToHost } from './contract.ts';

const DEFAULT_DEADLINE_MS = 5000;

/** Requests to one host. It connects when needed. If the host is silent or gone, a request fails with `Unanswered`. */
export class HostClient {
  readonly #socket: string;
  readonly #onChange: (() => void) | undefined;
  readonly #pending = new PendingRequests();
  #channel: Channel<FromHost, ToHost> | undefined;

  constructor(socket: string, onChange?: () => void) {
    this.#socket = socket;
    this.#onChange = onChange;
  }

  request<Method extends keyof HostMethods>(
    method: Method,
    params: HostMethods[Method]['params'],
    deadlineMs: number = DEFAULT_DEADLINE_MS,
  ): Promise<HostMethods[Method]['result']> {
    return this.#pending.send(method, deadlineMs, (id) => {
      this.#channel ??= this.#connect();
      this.#channel.send({ type: 'request', id, method, params });
    }) as Promise<HostMethods[Method]['result']>;
  }

  close(): void {
    this.#channel?.destroy();
  }

  #connect(): Channel<FromHost, ToHost> {
    let hasSentFrame = false;
    const channel = new Channel<FromHost, ToHost>(connect(this.#socket), {
      onFrame: (frame) => {
        hasSentFrame = true;
        if (frame instanceof Uint8Array || (frame.type !== 'changed' && frame.type !== 'answer')) return;
        if (frame.type === 'changed') this.#onChange?.();
        else if (frame.error) this.#pending.reject(frame.id, new Error(frame.error));
        else this.#pending.resolve(frame.id, frame.result);
      },
      onClose: (error) => {
        this.#channel = undefined;
        this.#pending.rejectAll(new Unanswered(error?.message ?? 'it hung up', { cause: error }));
        // The host may have died. A failed connection is not reported as a change, or each retry would cause the next.
        if (hasSentFrame) this.#onChange?.();
      },
    });
    if (this.#onChange) channel.send({ type: 'subscribe' });
    return channel;
  }
}
