import { outbox, runners, sessions } from '@farhand/db';
import { type SQL, sql } from 'drizzle-orm';
import { type ForUser, runnersSeenBy, sessionsSeenBy } from '../../identity/access.ts';

export function seesSession(user: ForUser, id: string | SQL): SQL<boolean> {
  return sql`exists (select from ${sessions} where ${sessions.id} = ${id} and ${sessionsSeenBy(user)})`;
}

export function seesRunner(user: ForUser, id: string | SQL): SQL<boolean> {
  return sql`exists (select from ${runners} where ${runners.id} = ${id} and ${runnersSeenBy(user)})`;
}

/** For a query of the outbox: whether this person may now see what a webhook's delivery tells of. */
export function seesDelivery(user: ForUser): SQL<boolean> {
  const [sessionId, runnerId] = [sql`${outbox.sessionId}`, sql`(${outbox.content} #>> '{data,runnerId}')::uuid`];
  return sql`case
    when ${sessionId} is not null then ${seesSession(user, sessionId)}
    when ${runnerId} is not null then ${seesRunner(user, runnerId)}
    else true end`;
}
