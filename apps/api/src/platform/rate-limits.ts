import { createHash } from 'node:crypto';
import { Failure, MAX_FAILED_SIGN_INS_PER_MINUTE, MAX_REQUESTS_PER_SECOND } from '@farhand/protocol';
import type { Redis } from 'ioredis';
import pLimit from 'p-limit';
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
/** Twice what a login's polls come to, and far more than a runner on a bad network redials. */
const EXCHANGES_PER_MINUTE = 120;
const WRONG_SECRETS_PER_MINUTE = 60;
/** Each is megabytes, and needs no account. An office may upgrade its machines from one address. */
const DOWNLOADS_PER_MINUTE = 30;
/** Each is a request that the operator pays for. */
const MODEL_CHECKS_PER_MINUTE = 6;
/** Of the exchanges from addresses that are over that limit. */
const MAX_BLOCKED_WAITING = 100;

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
  readonly #modelChecks: Limiter;
  // Each node counts these alone, so that runners which return in their thousands do not wait on Redis.
  readonly #exchanges = new RateLimiterMemory({ points: EXCHANGES_PER_MINUTE, duration: 60 });
  readonly #connections = new RateLimiterMemory({ points: EXCHANGES_PER_MINUTE, duration: 60 });
  readonly #wrongSecrets = new RateLimiterMemory({ points: WRONG_SECRETS_PER_MINUTE, duration: 60 });
  readonly #downloads = new RateLimiterMemory({ points: DOWNLOADS_PER_MINUTE, duration: 60 });
  readonly #blocked = pLimit(1);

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
    this.#modelChecks = limiter('model-checks', MODEL_CHECKS_PER_MINUTE, 60);
  }

  request(credential: string): Promise<void> {
    return consume(this.#requests, credential, `${MAX_REQUESTS_PER_SECOND} requests a second`);
  }

  anonymousStart(address: string): Promise<void> {
    return consume(this.#starts, address, `${ANONYMOUS_STARTS_PER_MINUTE} sign-ups and logins a minute`);
  }

  download(address: string): Promise<void> {
    return consume(this.#downloads, address, `${DOWNLOADS_PER_MINUTE} downloads a minute`);
  }

  modelCheck(userId: string): Promise<void> {
    return consume(this.#modelChecks, userId, `${MODEL_CHECKS_PER_MINUTE} checks of the model a minute`);
  }

  connection(runnerId: string): Promise<void> {
    return consume(this.#connections, runnerId, `${EXCHANGES_PER_MINUTE} connections a minute`);
  }

  /**
   * Runs the exchange of a secret that cannot be guessed. A right one counts against itself, since thousands of
   * machines may share an address, and a wrong one against its address. Only a query tells them apart, so addresses
   * that are over their limit still get that query, one at a time.
   */
  async exchange<Value>(address: string, secret: string, trade: () => Promise<Value>): Promise<Value> {
    const key = createHash('sha256').update(secret).digest('base64');
    const isBlocked = (await this.#wrongSecrets.get(address))?.remainingPoints === 0;
    if (isBlocked && this.#blocked.pendingCount >= MAX_BLOCKED_WAITING)
      throw new TryLater('Too many wrong secrets are coming from this address. Try again in 5 s.', 5);
    await consume(this.#exchanges, key, `${EXCHANGES_PER_MINUTE} tries a minute`);
    try {
      return await (isBlocked ? this.#blocked(trade) : trade());
    } catch (error) {
      if (!(error instanceof Failure && error.code === 'unauthorized')) throw error;
      await this.#exchanges.delete(key);
      await consume(this.#wrongSecrets, address, `${WRONG_SECRETS_PER_MINUTE} wrong secrets a minute`);
      throw error;
    }
  }

  /** Runs a guess at a secret. It is counted before it is checked, so that guesses made at once all count. */
  async guess<Value>(account: string, check: () => Promise<Value>): Promise<Value> {
    await consume(this.#failures, account, `${MAX_FAILED_SIGN_INS_PER_MINUTE} failed attempts a minute`);
    const value = await check();
    await this.#failures.reward(account);
    return value;
  }
}
