import { type Database, members } from '@farhand/db';
import { eq, sql } from 'drizzle-orm';
import type { Platform } from '../platform/context.ts';

/** The operator's commands run in a process of their own, and share only Postgres with the server. */
const CHANNEL = 'farhand_access';

/** Has every node check the access of this org's streams again. */
export async function announceAccessChange(db: Database, orgId: string): Promise<void> {
  await db.identity.execute(sql`select pg_notify(${CHANNEL}, ${orgId})`);
}

/** Listens until the database is closed. */
export async function listenForAccessChanges({ db, bus }: Platform): Promise<void> {
  await db.identity.$client.listen(CHANNEL, (orgId) => bus.wakeHere(accessTopic(orgId)));
}

export function accessTopic(orgId: string): string {
  return `access:${orgId}`;
}

/** For when a sign-in has ended: its windows may be in any of the user's orgs. */
export async function recheckStreamsOf({ db, bus }: Platform, userId: string): Promise<void> {
  for (const { orgId } of await db.identity.select().from(members).where(eq(members.userId, userId)))
    bus.wake(accessTopic(orgId));
}
