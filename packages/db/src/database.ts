import { Failure } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import { drizzle, type PostgresJsDatabase } from 'drizzle-orm/postgres-js';
import { connect } from './connect.ts';

export type Connection = PostgresJsDatabase;
export type Transaction = Parameters<Parameters<Connection['transaction']>[0]>[0];

export interface Database {
  /** Sees the identity tables and no tenant data. */
  identity: Connection;
  /** Runs one transaction that can see and write only this org's rows. Never wait on a runner inside it. */
  withOrg<Value>(orgId: string, work: (tx: Transaction) => Promise<Value>): Promise<Value>;
  close(): Promise<void>;
}

const TENANT_CONNECTIONS = 10;
const IDENTITY_CONNECTIONS = 4;
/** Past this a request fails, and does not pile up behind a database that is not answering. */
const QUEUE_TIMEOUT_SECONDS = 20;

function unguarded(role: string): Failure {
  return new Failure(
    'unavailable',
    `The database role ${role} can bypass row-level security, so Farhand will not serve with it. Run: ALTER ROLE ${role} NOSUPERUSER NOBYPASSRLS;`,
  );
}

/** The URL's own user, often a superuser, only migrates: each connection here takes a restricted role as it opens. */
export async function openDatabase(url: string): Promise<Database> {
  const pool = (role: string, max: number): ReturnType<typeof connect> =>
    connect(url, { max, queue_timeout: QUEUE_TIMEOUT_SECONDS, connection: { role, application_name: role } });
  const clients = [
    await pool('farhand_tenant', TENANT_CONNECTIONS),
    await pool('farhand_identity', IDENTITY_CONNECTIONS),
  ] as const;
  const close = async (): Promise<void> => {
    await Promise.all(clients.map((client) => client.end({ timeout: 5 })));
  };

  for (const client of clients) {
    const [bypassing] =
      await client`select rolname from pg_roles where rolname = current_user and (rolsuper or rolbypassrls)`;
    if (!bypassing) continue;
    await close();
    throw unguarded(bypassing.rolname);
  }

  const tenant = drizzle(clients[0], { casing: 'snake_case' });
  return {
    identity: drizzle(clients[1], { casing: 'snake_case' }),
    withOrg: (orgId, work) =>
      tenant.transaction(async (tx) => {
        // Asked each time, since a role can be given the right to bypass while the server runs.
        const [entered] = await tx.execute<{ guarded: boolean }>(
          sql`select set_config('farhand.org_id', ${orgId}, true), row_security_active('public.sessions') as guarded`,
        );
        if (!entered?.guarded) throw unguarded('farhand_tenant');
        return work(tx);
      }),
    close,
  };
}
