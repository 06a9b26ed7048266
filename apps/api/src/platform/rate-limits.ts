import { Failure, MAX_FAILED_SIGN_INS_PER_MINUTE, MAX_REQUESTS_PER_SECOND } from '@farhand/protocol';
import type { Redis } from 'ioredis';
import { BurstyRateLimiter, RateLimiterMemory, RateLimiterRedis, RateLimiterRes } from 'rate-limiter-flexible';

type Limiter = RateLimiterMemory | RateLimiterRedis;

/** A failure that is answered with 429 and `Retry-After`. */
export class TryLater extends Failure {
  readonly afterSeconds: number;

  constructor(message: string, afterSeconds: number) {
    super('rate_limited', message);
    this.afterSeconds = afterSeconds;
  }
}

/** A script that fans out for a moment is not yet a flood. */
const BURST = { points: MAX_REQUESTS_PER_SECOND / 2, duration: 10 };
/** Each of these writes a row or hashes a password, and needs no account. */
const ANONYMOUS_STARTS_PER_MINUTE = 60;

async function consume(limiter: Pick<BurstyRateLimiter, 'consume'>, key: string, limit: string): Promise<void> {
  await limiter.consume(key).catch((refusal: unknown) => {
    if (!(refusal instanceof RateLimiterRes)) throw refusal;
    const seconds = Math.max(1, Math.ceil(refusal.msBeforeNext / 1000));
    throw new TryLater(`That is over the limit of ${limit}. Try again in ${seconds} s.`, seconds);
  });
}

export class RateLimits {
  readonly #requests: BurstyRateLimiter;
  readonly #failures: Limiter;
  readonly #starts: Limiter;

  /** With Redis the counts are shared, and while it is away each node keeps its own. */
  constructor(shared?: { redis: Redis; prefix: string }) {
    const limiter = (name: string, points: number, duration: number): Limiter => {
      const own = new RateLimiterMemory({ points, duration });
      if (!shared) return own;
      const store = { storeClient: shared.redis, keyPrefix: `${shared.prefix}:limit:${name}` };
      return new RateLimiterRedis({ ...store, points, duration, insuranceLimiter: own, rejectIfRedisNotReady: true });
    };
    this.#requests = new BurstyRateLimiter(
      limiter('requests', MAX_REQUESTS_PER_SECOND, 1),
      limiter('burst', BURST.points, BURST.duration),
    );
    this.#failures = limiter('failures', MAX_FAILED_SIGN_INS_PER_MINUTE, 60);
    this.#starts = limiter('starts', ANONYMOUS_STARTS_PER_MINUTE, 60);
  }

  request(credential: string): Promise<void> {
    return consume(this.#requests, credential, `${MAX_REQUESTS_PER_SECOND} requests a second`);
  }

  anonymousStart(address: string | undefined): Promise<void> {
    return consume(this.#starts, address ?? '', `${ANONYMOUS_STARTS_PER_MINUTE} sign-ups and logins a minute`);
  }

  /** Runs a guess at a secret. It is counted before it is judged, so that guesses made at once all count. */
  async guess<Value>(account: string, check: () => Promise<Value>): Promise<Value> {
    await consume(this.#failures, account, `${MAX_FAILED_SIGN_INS_PER_MINUTE} failed attempts a minute`);
    const value = await check();
    await this.#failures.reward(account);
    return value;
  }
}
