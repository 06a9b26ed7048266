import { pushSubscriptions } from '@farhand/db';
import { Failure, type PushTarget } from '@farhand/protocol';
import { and, desc, eq, inArray, ne } from 'drizzle-orm';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { isPushService } from './hosts.ts';
import { canEncryptFor } from './send.ts';

/** Past this, the browser that was opened longest ago is dropped. */
const MAX_BROWSERS = 20;

/** Safe to repeat, and the console does so each time it opens. A browser belongs to whoever subscribed it last. */
export async function subscribe(ctx: MemberContext, { endpoint, keys }: PushTarget): Promise<void> {
  if (!isPushService(ctx.config, endpoint)) {
    const message = `${new URL(endpoint).host || 'That'} is not a known push service. The server's operator can list it in FARHAND_PUSH_HOSTS.`;
    throw new Failure('invalid_request', message);
  }
  if (!canEncryptFor(keys)) {
    throw new Failure('invalid_request', "Those are not a subscription's keys. Send them as the browser gave them.");
  }
  const { id, orgId, userId, renewedAt } = pushSubscriptions;
  // A browser that a token signed in is told nothing once that token has gone.
  const tokenId = ctx.token?.id ?? null;
  await transact(ctx, async (tx) => {
    await tx.delete(pushSubscriptions).where(and(eq(pushSubscriptions.endpoint, endpoint), ne(userId, ctx.userId)));
    await tx
      .insert(pushSubscriptions)
      .values({ userId: ctx.userId, endpoint, keys, tokenId })
      .onConflictDoUpdate({
        target: [orgId, pushSubscriptions.endpoint],
        set: { keys, tokenId, renewedAt: new Date() },
      });
    const own = tx.select({ id }).from(pushSubscriptions).where(eq(userId, ctx.userId));
    await tx.delete(pushSubscriptions).where(inArray(id, own.orderBy(desc(renewedAt)).offset(MAX_BROWSERS)));
  });
}

export async function unsubscribe(ctx: MemberContext, endpoint: string): Promise<void> {
  const own = and(eq(pushSubscriptions.userId, ctx.userId), eq(pushSubscriptions.endpoint, endpoint));
  await transact(ctx, (tx) => tx.delete(pushSubscriptions).where(own));
}
