import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, LINK_CLOSE } from '@farhand/protocol';
import type { Pairing } from '../state/pairing.ts';
import { Backoff } from './backoff.ts';
import { Connection, type ConnectionOptions, type Disconnect } from './connection.ts';
import { dial, TurnedAway } from './dial.ts';
import { rootCause } from './network.ts';

/** `unknownSessions` run here, but the server has no record of them, as after it was restored from a backup. */
export type LinkState = { state: 'online'; unknownSessions?: string[] } | { state: 'offline'; reason: string };

interface LinkOptions extends ConnectionOptions {
  /** Read for each attempt, so that a new login takes effect. */
  pairing(): Pairing;
  onState(state: LinkState): void;
}

export const TOO_OLD = 'this runner is too old for it; run `farhand upgrade`, which sessions survive';

function explain({ code, error }: Disconnect): string {
  if (code === LINK_CLOSE.restart) return 'it is restarting';
  if (code === LINK_CLOSE.replaced)
    return 'another runner connected as this machine; run `farhand login` on one of them';
  if (code === LINK_CLOSE.outdated || (error instanceof Failure && error.code === 'runner_outdated')) return TOO_OLD;
  if (!(error instanceof Error)) return `the connection closed with code ${code}`;
  const cause = rootCause(error);
  return cause.message || (cause.code ?? error.message);
}

/** Keeps a connection to the server, redialling for as long as the runner is not revoked. */
export class Link {
  connection: Connection | undefined;
  /** Settles when the link gives up: with why, or with nothing after `stop`. */
  readonly ended: Promise<Failure | undefined>;
  readonly #options: LinkOptions;
  readonly #stop = new AbortController();
  #state = '';

  constructor(options: LinkOptions) {
    this.#options = options;
    this.ended = this.#run();
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await this.connection?.close();
    await this.ended;
  }

  async #run(): Promise<Failure | undefined> {
    const { signal } = this.#stop;
    const backoff = new Backoff();
    while (!signal.aborted) {
      const { onlineMs, ...closure } = await this.#connectOnce();
      if (signal.aborted) break;
      const { code, reason, error } = closure;
      if (code === LINK_CLOSE.revoked || (error instanceof Failure && error.code === 'runner_revoked')) {
        return new Failure(
          'runner_revoked',
          "This machine's runner was revoked. Run `farhand login URL` to pair it again.",
        );
      }
      this.#announce({ state: 'offline', reason: `No link to the server: ${explain(closure)}` });
      const pauseMs = error instanceof TurnedAway ? backoff.asked(error.seconds) : backoff.next(onlineMs, code, reason);
      await sleep(pauseMs, undefined, { signal }).catch((interrupted: unknown) => {
        if (!signal.aborted) throw interrupted;
      });
    }
    return undefined;
  }

  async #connectOnce(): Promise<Disconnect & { onlineMs: number }> {
    try {
      this.connection = new Connection(await dial(this.#options.pairing(), this.#stop.signal), this.#options);
      if (this.#stop.signal.aborted) await this.connection.close();
      const greeted = await this.connection.greeted;
      const since = performance.now();
      const { unknownSessions } = this.connection;
      if (greeted) this.#announce({ state: 'online', ...(unknownSessions.length > 0 && { unknownSessions }) });
      return { ...(await this.connection.closed), onlineMs: performance.now() - since };
    } catch (error) {
      return { code: 0, error, onlineMs: 0 };
    } finally {
      this.connection = undefined;
    }
  }

  #announce(state: LinkState): void {
    if (JSON.stringify(state) === this.#state) return;
    this.#state = JSON.stringify(state);
    this.#options.log.info(state, `The runner is ${state.state}.`);
    this.#options.onState(state);
  }
}
