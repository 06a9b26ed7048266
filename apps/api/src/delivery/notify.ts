import { botAccounts, bots, pushSubscriptions, repos } from '@farhand/db';
import { maskSecrets, type NotificationKind, storable } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import type { InOrg } from '../platform/context.ts';
import type { Tx } from '../platform/transaction.ts';
import { excerpt } from '../platform/wording.ts';
import type { LockedSession } from '../session/context.ts';
import { ownsProcess } from '../session/process.ts';
import { enqueue } from './outbox/enqueue.ts';
import { quietUntil } from './quiet.ts';
import { type PersonalChannel, wantedKinds } from './settings.ts';

/** With its title, this fits one message of any chat app. */
const BODY_CHARACTERS = 3000;
/** Time for a queued message to begin the next turn, and for a passing dialog to close. */
const NOTIFY_DELAY_MS = 2000;

/** A notification as the outbox holds it. */
export interface NotificationContent {
  kind: NotificationKind;
  title: string;
  body: string;
  askId?: string;
  /** The console's page that a click opens. Without it: the ask, or else the session, or else the inbox. */
  path?: string;
}

export interface Notification extends NotificationContent {
  /** Names what happened. A person is told once for each key. */
  key: string;
  sessionId?: string;
}

/** Relative to the console. */
export function pathOf({ path, askId }: NotificationContent, sessionId: string | null): string {
  if (path) return path;
  if (askId) return `inbox?ask=${askId}`;
  return sessionId ? `sessions/${sessionId}` : 'inbox';
}

/** The locks keep an unsubscribe or an unlink at this moment from failing the caller's transaction. */
async function recipientsOf(tx: Tx, userId: string): Promise<{ channel: PersonalChannel; recipientId: string }[]> {
  const browsers = await tx
    .select({ recipientId: pushSubscriptions.id })
    .from(pushSubscriptions)
    .where(eq(pushSubscriptions.userId, userId))
    .for('key share');
  const accounts = await tx
    .select({ channel: bots.app, recipientId: botAccounts.id })
    .from(botAccounts)
    .innerJoin(bots, eq(bots.id, botAccounts.botId))
    .where(eq(botAccounts.userId, userId))
    .for('key share', { of: botAccounts });
  return [...browsers.map((browser) => ({ ...browser, channel: 'push' as const })), ...accounts];
}

/** Tells this user this once the transaction commits, in each browser and chat app where they want its kind. */
export async function notifyUser(ctx: InOrg, tx: Tx, userId: string, notification: Notification): Promise<void> {
  const recipients = await recipientsOf(tx, userId);
  if (recipients.length === 0) return;
  const wanted = await wantedKinds(tx, userId);
  const { key, sessionId, kind, title, body, ...rest } = notification;
  const clean = (text: string): string => excerpt(storable(maskSecrets(text)), BODY_CHARACTERS);
  const content: NotificationContent = { ...rest, kind, title: clean(title), body: clean(body) };
  const dueAt = new Date(Date.now() + (kind === 'turn' || kind === 'ask' ? NOTIFY_DELAY_MS : 0));
  await enqueue(
    ctx,
    tx,
    recipients.filter(({ channel }) => wanted[channel][kind]).map((to) => ({ ...to, key, sessionId, content, dueAt })),
  );
}

/** Tells a session's owner, unless they only watch it or have just used it. An ask waits out that quiet instead. */
export async function notifyOwner({ ctx, tx, row }: LockedSession, notification: Notification): Promise<void> {
  if (!ownsProcess(row) || (quietUntil(row) && !notification.askId)) return;
  const [repo] = await tx.select({ name: repos.name }).from(repos).where(eq(repos.id, row.repoId));
  const title = `${repo?.name}: ${notification.title}`;
  await notifyUser(ctx, tx, row.ownerId, { ...notification, title, sessionId: row.id });
}
