import { notificationChoices } from '@farhand/db';
import { type NotificationChoices, NotificationKind, type NotificationSettings } from '@farhand/protocol';
import { eq, sql } from 'drizzle-orm';
import { type Tx, transact } from '../platform/transaction.ts';
import type { MemberContext } from '../session/context.ts';
import { vapidKeys } from './push/send.ts';

type Kinds = NotificationSettings['kinds'];

export async function wantedKinds(tx: Tx, userId: string): Promise<Kinds> {
  const [chosen] = await tx.select().from(notificationChoices).where(eq(notificationChoices.userId, userId));
  return Object.fromEntries(NotificationKind.options.map((kind) => [kind, chosen?.kinds[kind] ?? true])) as Kinds;
}

export async function getSettings(ctx: MemberContext): Promise<NotificationSettings> {
  return {
    publicKey: vapidKeys(ctx.secret).publicKey,
    kinds: await transact(ctx, (tx) => wantedKinds(tx, ctx.userId)),
  };
}

/** Kinds that are not named stay as they were. */
export async function chooseKinds(ctx: MemberContext, { kinds }: NotificationChoices): Promise<NotificationSettings> {
  await transact(ctx, (tx) =>
    tx
      .insert(notificationChoices)
      .values({ userId: ctx.userId, kinds })
      .onConflictDoUpdate({
        target: [notificationChoices.orgId, notificationChoices.userId],
        set: { kinds: sql`${notificationChoices.kinds} || excluded.kinds` },
      }),
  );
  return getSettings(ctx);
}
