import { FairQueue } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import type { AsMember } from '../../platform/context.ts';
import type { Member } from '../../platform/member.ts';
import { accessTopic } from '../access-changes.ts';
import type { AuthServices } from './auth.ts';
import { identify } from './authenticate.ts';
import { type Credential, identifyCredential } from './credential.ts';

/** For a wake-up that was lost, and a sign-in that has expired. */
const RECHECK_MS = 30_000;

/** A change wakes all of an org's streams at once, and every request of every org needs the same few connections. */
const lookUps = new FairQueue(4);

/**
 * Checks a stream's request again whenever access changes in its org, and when its token expires. Resolves when the
 * stream must end, with whether it was refused: one that could not be checked is ended too, and may come back.
 */
export async function stayAuthorised(
  ctx: AsMember<AuthServices>,
  source: Headers | Credential,
  closed: AbortSignal,
  check: (member: Member) => Promise<unknown>,
): Promise<{ refused: boolean }> {
  let expiry: NodeJS.Timeout | undefined;
  try {
    for await (const _ of ctx.bus.watch(accessTopic(ctx.orgId), RECHECK_MS, closed)) {
      const release = await lookUps.take(ctx.orgId);
      const found = 'orgId' in source ? identifyCredential(ctx, source) : identify(ctx, source, ctx);
      const member = await found.finally(release);
      await check(member);
      const leftMs = (member.token?.expiresAt?.getTime() ?? Infinity) - Date.now();
      clearTimeout(expiry);
      if (leftMs < RECHECK_MS) expiry = setTimeout(() => ctx.bus.wake(accessTopic(ctx.orgId)), leftMs + 1).unref();
    }
    return { refused: false };
  } catch (err) {
    ctx.log.debug({ err }, 'a stream lost its access');
    return { refused: err instanceof Failure && err.code !== 'unavailable' };
  }
}
