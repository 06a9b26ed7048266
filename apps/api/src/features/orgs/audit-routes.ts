import { auditLog } from '@farhand/db';
import { type AuditEntry, type AuditFilter, maskAll, type Page, PageQuery } from '@farhand/protocol';
import { and, desc, eq, gte, lt, sql } from 'drizzle-orm';
import { downloadLines } from '../../http/download.ts';
import { type Route, route } from '../../http/route.ts';
import { afterPosition, toPage } from '../../platform/newest-first.ts';
import { transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';

const EXPORT_PAGE = 1000;

async function readAudit(ctx: OrgContext, query: AuditFilter & PageQuery): Promise<Page<AuditEntry>> {
  const { action, actorId, targetId, since, until } = query;
  const filter = and(
    afterPosition(auditLog, query),
    action && eq(auditLog.action, action),
    actorId ? sql`${auditLog.actor} ->> 'id' = ${actorId}` : undefined,
    targetId ? eq(auditLog.targetId, targetId) : undefined,
    since && gte(auditLog.createdAt, since),
    until && lt(auditLog.createdAt, until),
  );
  const rows = await transact(ctx, (tx) =>
    tx
      .select()
      .from(auditLog)
      .where(filter)
      .orderBy(desc(auditLog.createdAt), desc(auditLog.id))
      .limit(query.limit + 1),
  );
  return toPage(
    rows.map(({ orgId: _, createdAt, ...entry }) => ({ ...maskAll(entry), createdAt: createdAt.toISOString() })),
    query,
  );
}

async function* everyEntry(ctx: OrgContext, filter: AuditFilter): AsyncGenerator<AuditEntry> {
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

export const auditRoutes: Route[] = [
  route('GET /v1/audit', (ctx, { query }) => readAudit(ctx, query)),

  route('GET /v1/audit/export', async (ctx, { query, http }) =>
    downloadLines(ctx, http, 'farhand-audit', everyEntry(ctx, query)),
  ),
];
