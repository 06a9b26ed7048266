import {
  Failure,
  LINK_CLOSE,
  type Params,
  type Result,
  type RunnerMethods,
  SILENCE_LIMIT_MS,
  Unanswered,
} from '@farhand/protocol';
import type { Link } from './link.ts';

/** The runners that have greeted this server and are still connected. */
export class Links {
  readonly #byRunner = new Map<string, Link>();

  isSuperseded(link: Link): boolean {
    return (this.#byRunner.get(link.runnerId)?.connectedAt ?? 0) > link.connectedAt;
  }

  /** A runner's newest connection wins, in whatever order their greetings end. */
  add(link: Link): void {
    if (this.isSuperseded(link)) {
      link.close(LINK_CLOSE.replaced);
      return;
    }
    const previous = this.#byRunner.get(link.runnerId);
    this.#byRunner.set(link.runnerId, link);
    if (previous !== link) previous?.close(LINK_CLOSE.replaced);
  }

  /** Keyed by connection, so that an old socket's close cannot remove its successor. */
  remove(link: Link): void {
    if (this.#byRunner.get(link.runnerId) === link) this.#byRunner.delete(link.runnerId);
  }

  /** The runner's link, if it has been heard lately. An open socket alone proves nothing. */
  online(runnerId: string): Link | undefined {
    const link = this.#byRunner.get(runnerId);
    return link && Date.now() - link.peer.heardAt < SILENCE_LIMIT_MS ? link : undefined;
  }

  all(): Link[] {
    return [...this.#byRunner.values()];
  }

  /** Rejects with the runner's own `Failure`, or with `runner_offline` when there was no answer. */
  async ask<Method extends keyof RunnerMethods>(
    runnerId: string,
    method: Method,
    params: Params<RunnerMethods, Method>,
    deadlineMs?: number,
  ): Promise<Result<RunnerMethods, Method>> {
    try {
      const link = this.online(runnerId);
      if (!link) throw new Unanswered('The runner is not connected.');
      return await link.peer.request(method, params, deadlineMs);
    } catch (cause) {
      if (!(cause instanceof Unanswered)) throw cause;
      const message =
        'The runner did not answer, and may be going offline. Check that its machine is awake and connected.';
      throw new Failure('runner_offline', message, { cause });
    }
  }
}
