import { z } from 'zod';
import { Failure } from './failure.ts';
import { BEAT_INTERVAL_MS, SILENCE_LIMIT_MS } from './limits.ts';
import type { MethodTable, Params, Result } from './link.ts';
import { decodeFrame, encodeFrame, type LinkFrame } from './link-frames.ts';
import { PendingRequests, Unanswered } from './pending-requests.ts';
import { maskSecrets } from './secrets.ts';
import type { StreamFrame } from './stream-frames.ts';

export type Handlers<Table extends MethodTable> = {
  [Method in keyof Table]: (params: Params<Table, Method>) => Promise<Result<Table, Method>>;
};

export type ViewerLinkFrame = Extract<LinkFrame, { viewer: number }>;

export interface PeerOptions<Own extends MethodTable, Other extends MethodTable> {
  serves: Own;
  calls: Other;
  handlers: Handlers<Own>;
  send(data: string | Uint8Array): void;
  onViewerFrame(frame: ViewerLinkFrame): void;
  onStreamFrame(frame: StreamFrame): void;
  /** Nothing was heard for the silence limit. The owner drops the socket and calls `close`. */
  onSilence(): void;
  /** A handler threw something other than a `Failure`, or a frame could not be read. */
  onError(error: unknown): void;
}

const DEFAULT_DEADLINE_MS = 10_000;

/** One end of one link connection: beats, and typed requests in both directions. It knows no socket. */
export class LinkPeer<Own extends MethodTable, Other extends MethodTable> {
  /** By the steady clock, since the wall clock may jump either way. */
  #heardAt = performance.now();
  readonly #options: PeerOptions<Own, Other>;
  readonly #pending = new PendingRequests();
  readonly #beats: ReturnType<typeof setInterval>;
  #silence: ReturnType<typeof setTimeout>;
  #closed = false;

  constructor(options: PeerOptions<Own, Other>) {
    this.#options = options;
    this.#beats = setInterval(() => this.send({ type: 'beat' }), BEAT_INTERVAL_MS);
    this.#silence = setTimeout(() => this.#checkSilence(), SILENCE_LIMIT_MS);
  }

  /** When the other end was last heard, in epoch milliseconds. */
  get heardAt(): number {
    return Date.now() - Math.round(performance.now() - this.#heardAt);
  }

  send(frame: LinkFrame): void {
    if (!this.#closed) this.#options.send(encodeFrame(frame));
  }

  /** Rejects with the other end's `Failure`, or with `Unanswered`. */
  async request<Method extends keyof Other & string>(
    method: Method,
    params: Params<Other, Method>,
    deadlineMs: number = DEFAULT_DEADLINE_MS,
  ): Promise<Result<Other, Method>> {
    if (this.#closed) throw new Unanswered(`The link closed before ${method} was sent.`);
    const result = await this.#pending.send(method, deadlineMs, (id) =>
      this.send({ type: 'request', id, method, params }),
    );
    return this.#options.calls[method]?.result.parse(result) as Result<Other, Method>;
  }

  receive(data: string | Uint8Array): void {
    if (this.#closed) return;
    this.#heardAt = performance.now();
    const frame = decodeFrame(data);
    if (!frame) {
      this.#options.onError(new Error('Skipped a link frame that this version cannot read.'));
      return;
    }
    switch (frame.type) {
      case 'beat':
        break;
      case 'request':
        void this.#answer(frame.id, frame.method, frame.params);
        break;
      case 'result':
        this.#pending.resolve(frame.id, frame.result);
        break;
      case 'error':
        this.#pending.reject(frame.id, new Failure(frame.code, frame.message));
        break;
      default:
        if ('viewer' in frame) this.#options.onViewerFrame(frame);
        else this.#options.onStreamFrame(frame);
    }
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#beats);
    clearTimeout(this.#silence);
    this.#pending.rejectAll(new Unanswered('The link closed before the answer came.'));
  }

  #checkSilence(): void {
    const remainingMs = this.#heardAt + SILENCE_LIMIT_MS - performance.now();
    if (remainingMs <= 0) this.#options.onSilence();
    else this.#silence = setTimeout(() => this.#checkSilence(), remainingMs);
  }

  async #answer(id: number, method: string, params: unknown): Promise<void> {
    const { serves, handlers, onError } = this.#options;
    try {
      const schema = Object.hasOwn(serves, method) ? serves[method] : undefined;
      if (!schema)
        throw new Failure(
          'runner_outdated',
          `The other end does not know ${method}. Upgrade the server first, and then run \`farhand upgrade\` on the machine.`,
        );
      const parsed = schema.params.safeParse(params);
      if (!parsed.success) throw new Failure('invalid_request', z.prettifyError(parsed.error));
      const handle = handlers[method] as (params: unknown) => Promise<unknown>;
      this.send({ type: 'result', id, result: await handle(parsed.data) });
    } catch (error) {
      if (!(error instanceof Failure)) onError(error);
      const failure =
        error instanceof Failure ? error : new Failure('internal', `${method} failed; the log has the cause.`);
      this.send({ type: 'error', id, code: failure.code, message: maskSecrets(failure.message) });
    }
  }
}
