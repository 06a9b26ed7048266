import { notifications, pushSubscriptions, repos, sessions } from '@farhand/db';
import { maskSecrets, type NotificationKind, storable } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import type { Tx } from '../platform/context.ts';
import { quietUntil } from './quiet.ts';
import { wantedKinds } from './settings.ts';

/** A lock screen shows no more, and two such lines always fit a push's 4 KiB. */
const LINE_CHARACTERS = 200;
/** Time for a turn's last reply to be recorded, and for a passing dialog to close. */
const SETTLE_MS = 2000;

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

/** Text as a lock screen may show it. */
export function pushLine(text: string): string {
  const line = storable(maskSecrets(text)).replace(/\s+/g, ' ').trim();
  return line.length > LINE_CHARACTERS ? storable(`${line.slice(0, LINE_CHARACTERS)}…`) : line;
}

/** Tells this user this, in each of their browsers, once the transaction commits, unless they turned the kind off. */
export async function notifyUser(tx: Tx, userId: string, notification: Notification): Promise<void> {
  // The lock keeps an unsubscribe at this moment from failing the caller's transaction.
  const browsers = await tx
    .select({ subscriptionId: pushSubscriptions.id })
    .from(pushSubscriptions)
    .where(eq(pushSubscriptions.userId, userId))
    .for('key share');
  const { kind, title, body } = notification;
  if (browsers.length === 0 || !(await wantedKinds(tx, userId))[kind]) return;
  const dueAt = new Date(Date.now() + (kind === 'turn' || kind === 'ask' ? SETTLE_MS : 0));
  const row = { ...notification, title: pushLine(title), body: pushLine(body), dueAt };
  const added = await tx
    .insert(notifications)
    .values(browsers.map((browser) => ({ ...row, ...browser })))
    .onConflictDoNothing()
    .returning({ id: notifications.id });
  for (const { id } of added) tx.wakeJob('push', id, dueAt);
}

/** Tells a session's owner, unless they only watch it or have just used it. An ask waits out that quiet instead. */
export async function notifyOwner(tx: Tx, sessionId: string, notification: Notification): Promise<void> {
  const [found] = await tx
    .select({ session: sessions, repoName: repos.name })
    .from(sessions)
    .innerJoin(repos, eq(repos.id, sessions.repoId))
    .where(eq(sessions.id, sessionId));
  if (!found || found.session.watching || (quietUntil(found.session) && !notification.askId)) return;
  const title = `${found.repoName}: ${notification.title}`;
  await notifyUser(tx, found.session.ownerId, { ...notification, title, sessionId });
}
