import { notifications, pushSubscriptions, repos, type SessionRow } from '@farhand/db';
import { maskSecrets, type NotificationKind, storable } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { type InOrg, wakeJob } from '../platform/context.ts';
import type { JobKind } from '../platform/jobs.ts';
import type { Tx } from '../platform/transaction.ts';
import type { LockedSession } from '../session/context.ts';
import { ownsProcess } from '../session/process.ts';
import { wantedKinds } from './settings.ts';

/** A lock screen shows no more, and two such lines always fit a push's 4 KiB. */
const LINE_CHARACTERS = 200;
/** Time for a queued message to begin the next turn, and for a passing dialog to close. */
const NOTIFY_DELAY_MS = 2000;

const QUIET_MS = 120_000;

/** Its target is a notification. It mostly waits on a push service. */
export const PUSH_JOB: JobKind = { name: 'push', slots: 100 };

export interface Notification {
  kind: NotificationKind;
  /** Names what happened. A person is told once for each key. */
  key: string;
  title: string;
  body: string;
  /** A click opens the ask, or else the session, or else the inbox. */
  sessionId?: string;
  askId?: string;
}

/** While a session's owner counts as present at it: when that ends. */
export function quietUntil({ usedAt }: SessionRow): Date | undefined {
  const until = usedAt && usedAt.getTime() + QUIET_MS;
  return until && until > Date.now() ? new Date(until) : undefined;
}

/** Text as a lock screen may show it. */
function pushLine(text: string): string {
  const line = storable(maskSecrets(text)).replace(/\s+/g, ' ').trim();
  return line.length > LINE_CHARACTERS ? storable(`${line.slice(0, LINE_CHARACTERS)}…`) : line;
}

/** Tells this user this, in each of their browsers, once the transaction commits, unless they turned the kind off. */
export async function notifyUser(ctx: InOrg, tx: Tx, userId: string, notification: Notification): Promise<void> {
  // The lock keeps an unsubscribe at this moment from failing the caller's transaction.
  const browsers = await tx
    .select({ subscriptionId: pushSubscriptions.id })
    .from(pushSubscriptions)
    .where(eq(pushSubscriptions.userId, userId))
    .for('key share');
  const { kind, title, body } = notification;
  if (browsers.length === 0 || !(await wantedKinds(tx, userId))[kind]) return;
  const dueAt = new Date(Date.now() + (kind === 'turn' || kind === 'ask' ? NOTIFY_DELAY_MS : 0));
  const row = { ...notification, title: pushLine(title), body: pushLine(body), dueAt };
  const added = await tx
    .insert(notifications)
    .values(browsers.map((browser) => ({ ...row, ...browser })))
    .onConflictDoNothing()
    .returning({ id: notifications.id });
  for (const { id } of added) wakeDeliveryAt(ctx, tx, id, dueAt);
}

/** Tells a session's owner, unless they only watch it or have just used it. An ask waits out that quiet instead. */
export async function notifyOwner({ ctx, tx, row }: LockedSession, notification: Notification): Promise<void> {
  if (!ownsProcess(row) || (quietUntil(row) && !notification.askId)) return;
  const [repo] = await tx.select({ name: repos.name }).from(repos).where(eq(repos.id, row.repoId));
  const title = `${repo?.name}: ${notification.title}`;
  await notifyUser(ctx, tx, row.ownerId, { ...notification, title, sessionId: row.id });
}

export function wakeDeliveryAt(ctx: InOrg, tx: Tx, id: string, dueAt: Date): void {
  tx.afterCommit(`push:${id}`, () => wakeJob(ctx, PUSH_JOB, id, dueAt));
}
