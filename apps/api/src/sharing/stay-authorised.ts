import { Failure } from '@farhand/protocol';
import { identify } from '../accounts/authenticate.ts';
import type { Member, MemberContext } from '../platform/context.ts';

/** For what the operator changes from another process, which cannot wake this one. */
const RECHECK_MS = 30_000;

export function accessTopic(orgId: string): string {
  return `access:${orgId}`;
}

/**
 * Judges a stream's request again whenever access changes in its org, and when its token expires. Resolves when the
 * stream must end, with whether it was refused: one that could not be judged is ended too, and may come back.
 */
export async function stayAuthorised(
  ctx: MemberContext,
  headers: Headers,
  closed: AbortSignal,
  check: (member: Member) => Promise<unknown>,
): Promise<{ refused: boolean }> {
  let expiry: NodeJS.Timeout | undefined;
  try {
    for await (const _ of ctx.bus.watch(accessTopic(ctx.orgId), RECHECK_MS, closed)) {
      const member = await identify(ctx, headers);
      if (member.orgId !== ctx.orgId) return { refused: true };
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
