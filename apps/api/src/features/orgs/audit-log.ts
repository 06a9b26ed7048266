import { auditLog } from '@farhand/db';
import { type AuditEntry, type AuditFilter, maskAll, type Page, PageQuery } from '@farhand/protocol';
import { and, desc, eq, gte, lt, not, sql } from 'drizzle-orm';
import { IS_SUPERSEDED } from '../../identity/audit-unconfirmed.ts';
import { afterPosition, pageOf } from '../../platform/newest-first.ts';
import { readPage } from '../../platform/pages.ts';
import { transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';

const EXPORT_PAGE = 1000;

export async function readAudit(ctx: OrgContext, query: AuditFilter & PageQuery): Promise<Page<AuditEntry>> {
  const { action, actorId, targetId, since, until } = query;
  const filter = and(
    afterPosition(auditLog, query),
    not(IS_SUPERSEDED),
    action && eq(auditLog.action, action),
    actorId ? sql`${auditLog.actor} ->> 'id' = ${actorId}` : undefined,
    targetId ? eq(auditLog.targetId, targetId) : undefined,
    since && gte(auditLog.createdAt, since),
    until && lt(auditLog.createdAt, until),
  );
  const { rows, more } = await transact(ctx, (tx) =>
    readPage(
      tx,
      tx.select().from(auditLog).where(filter).orderBy(desc(auditLog.createdAt), desc(auditLog.id)),
      query.limit,
    ),
  );
  return pageOf(
    rows.map(({ orgId: _, createdAt, ...entry }) => ({ ...maskAll(entry), createdAt: createdAt.toISOString() })),
    more,
  );
}

export async function* everyEntry(ctx: OrgContext, filter: AuditFilter): AsyncGenerator<AuditEntry> {
  let after: string | null | undefined;
  while (after !== null) {
    const page: Page<AuditEntry> = await readAudit(ctx, {
      ...filter,
      ...PageQuery.parse({ after, limit: EXPORT_PAGE }),
    });
    yield* page.items;
    after = page.next;
  }
}
