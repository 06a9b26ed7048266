import { auditLog } from '@farhand/db';
import { type SQL, sql } from 'drizzle-orm';

/** In the detail of a write for which no answer came. */
export const UNCONFIRMED = { outcome: 'unconfirmed' } as const;

export const IS_UNCONFIRMED: SQL = sql`${auditLog.detail} @> ${JSON.stringify(UNCONFIRMED)}::jsonb`;

/** An unconfirmed entry whose request the same person has since repeated, and had confirmed. The later entry stands for both. */
export const IS_SUPERSEDED: SQL = sql`(${IS_UNCONFIRMED} and exists (
  select from ${auditLog} later
  where later.created_at >= ${auditLog.createdAt}
    and later.target_id = ${auditLog.targetId}
    and later.action = ${auditLog.action}
    and later.actor ->> 'id' = ${auditLog.actor} ->> 'id'
    and later.detail ->> 'requestId' = ${auditLog.detail} ->> 'requestId'
    and not later.detail @> ${JSON.stringify(UNCONFIRMED)}::jsonb))`;
