import { LINK_CLOSE, parseJson, RestartReason } from '@farhand/protocol';

const FIRST_RETRY_MS = 100;
const MAX_RETRY_MS = 5000;
/** Two copies of one runner would otherwise push each other off without pause. */
const REPLACED_RETRY_MS = 60_000;
const MAX_REPLACED_RETRY_MS = 60 * REPLACED_RETRY_MS;
/** A link that ends sooner than this counts as one more failed attempt. */
const STEADY_MS = 2000;

/** A proxy's or a server's longer `Retry-After` must not keep a machine offline for hours. */
const MAX_ASKED_MS = 60_000;

/** How long a runner waits between one attempt at a link and the next. */
export class Backoff {
  #failures = 0;
  #replacements = 0;

  /** The pause that a busy server asked for. It comes in whole seconds, so the runners of one second spread over the next. */
  asked(seconds: number): number {
    return Math.min(MAX_ASKED_MS, seconds * 1000) + Math.random() * 1000;
  }

  /** The pause after a link that lasted `onlineMs`, which is zero if it never opened, and closed with this code and reason. */
  next(onlineMs: number, code = 0, reason = ''): number {
    if (onlineMs >= STEADY_MS) this.#failures = 0;
    // Another copy of this runner would have redialled by then.
    if (onlineMs > MAX_REPLACED_RETRY_MS) this.#replacements = 0;
    const longestMs =
      code === LINK_CLOSE.replaced
        ? Math.min(MAX_REPLACED_RETRY_MS, REPLACED_RETRY_MS * 2 ** this.#replacements++)
        : Math.min(MAX_RETRY_MS, FIRST_RETRY_MS * 2 ** this.#failures);
    this.#failures++;
    const askedMs = RestartReason.safeParse(parseJson(reason)).data?.retryAfterMs ?? 0;
    return Math.min(MAX_ASKED_MS, askedMs) + longestMs * (0.5 + Math.random() / 2);
  }
}
