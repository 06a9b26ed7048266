import { sql } from 'drizzle-orm';
import { type PgPolicy, pgPolicy, uuid } from 'drizzle-orm/pg-core';
import { orgs } from './identity.ts';

/** Null outside `withOrg()`, so that a query there matches no row. */
const currentOrg = sql`nullif(current_setting('farhand.org_id', true), '')::uuid`;

/** It defaults to the transaction's org, so that no insert has to name one. */
export const orgId = uuid()
  .notNull()
  .default(currentOrg)
  .references(() => orgs.id, { onDelete: 'cascade' });

/** For rows that come by the thousand and go with their parent. A second foreign key is a second query for each. */
export const parentsOrgId = uuid().notNull().default(currentOrg);

/** Every tenant table has this policy. Its migration must also `FORCE` it, which a test checks. */
export function orgIsolation(): PgPolicy {
  return pgPolicy('org_isolation', { using: sql`org_id = ${currentOrg}`, withCheck: sql`org_id = ${currentOrg}` });
}
