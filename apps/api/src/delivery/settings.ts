import { notificationChoices } from '@farhand/db';
import {
  type ChatApp,
  type KindChoices,
  type NotificationChoices,
  NotificationKind,
  type NotificationSettings,
} from '@farhand/protocol';
import { eq, sql } from 'drizzle-orm';
import { type Tx, transact } from '../platform/transaction.ts';
import type { MemberContext } from '../session/context.ts';
import { vapidKeys } from './vapid.ts';

/** The channels that reach a person. */
export type PersonalChannel = 'push' | ChatApp;
type Kinds = NotificationSettings['kinds'];

function withDefaults(chosen: KindChoices | undefined): Kinds {
  return Object.fromEntries(NotificationKind.options.map((kind) => [kind, chosen?.[kind] ?? true])) as Kinds;
}

export async function wantedKinds(tx: Tx, userId: string): Promise<Record<PersonalChannel, Kinds>> {
  const [chosen] = await tx.select().from(notificationChoices).where(eq(notificationChoices.userId, userId));
  return {
    push: withDefaults(chosen?.kinds),
    slack: withDefaults(chosen?.slack),
    telegram: withDefaults(chosen?.telegram),
  };
}

export async function getSettings(ctx: MemberContext): Promise<NotificationSettings> {
  const { push, ...chatApps } = await transact(ctx, (tx) => wantedKinds(tx, ctx.userId));
  return { publicKey: vapidKeys(ctx.secret).publicKey, kinds: push, ...chatApps };
}

/** Kinds that are not named stay as they were. */
export async function chooseKinds(ctx: MemberContext, choices: NotificationChoices): Promise<NotificationSettings> {
  const { orgId, userId, kinds, slack, telegram } = notificationChoices;
  await transact(ctx, (tx) =>
    tx
      .insert(notificationChoices)
      .values({ userId: ctx.userId, kinds: {}, ...choices })
      .onConflictDoUpdate({
        target: [orgId, userId],
        set: {
          kinds: sql`${kinds} || excluded.kinds`,
          slack: sql`${slack} || excluded.slack`,
          telegram: sql`${telegram} || excluded.telegram`,
        },
      }),
  );
  return getSettings(ctx);
}
