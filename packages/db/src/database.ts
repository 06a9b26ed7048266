import { Failure } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import { drizzle as drizzleOver, type PgRemoteDatabase } from 'drizzle-orm/pg-proxy';
import { drizzle, type PostgresJsDatabase } from 'drizzle-orm/postgres-js';
import type postgres from 'postgres';
import { POOLER_REMEDY } from './address.ts';
import { BusyOrgThrottle } from './busy-org-throttle.ts';
import { connect } from './connect.ts';
import { FairQueue, type Release } from './fair-queue.ts';
import { type HasClient, prepared, type Statement } from './prepared.ts';

/** `hasWritten` says whether any of its statements so far could have changed a row. */
export type Transaction = PgRemoteDatabase & HasClient & { hasWritten: boolean };

export interface Database {
  /** Sees the identity tables and no tenant data. */
  identity: PostgresJsDatabase & { $client: postgres.Sql };
  /**
   * Runs one transaction that can see and write only this org's rows. An org gets half of the connections at most, so
   * never wait inside it on a runner or on another transaction.
   */
  withOrg<Value>(orgId: string, work: (tx: Transaction) => Promise<Value>): Promise<Value>;
  /** The same for one small read, such as a follower's beat, in one round trip. A busy org is not slowed for these. */
  readInOrg<Values, Row>(orgId: string, statement: Statement<Values, Row>, values: Values): Promise<Row[]>;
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

const DIVISION_BY_ZERO = '22012';

/**
 * Fails if row-level security does not bind, and Postgres then refuses the statements that were sent behind it. It is
 * asked each time, since a role can be given the right to bypass while the server runs.
 */
const enterOrg = prepared<{ orgId: string }>(
  ({ orgId }) =>
    sql`select set_config('farhand.org_id', ${orgId}, true), 1 / row_security_active('public.sessions')::int`,
);

function explain(error: { code?: string }): never {
  throw error.code === DIVISION_BY_ZERO ? unguarded('farhand_tenant') : error;
}

/** Not the `for update` of a lock. */
const WRITES = /\b(insert\s+into|delete\s+from|(?<!(for|key)\s)update)\s/i;

/** Drizzle's own transaction would hide its connection, which prepared statements need. */
function asTransaction(connection: postgres.TransactionSql): Transaction {
  const unsafe = (...statement: Parameters<typeof connection.unsafe>): unknown => {
    tx.hasWritten ||= WRITES.test(statement[0]);
    return Reflect.apply(connection.unsafe, connection, statement);
  };
  const $client = { unsafe } as HasClient['$client'];
  const queries = drizzleOver(
    async (text, params, method) => {
      const query = $client.unsafe(text, params);
      return { rows: await (method === 'all' ? query.values() : query).execute() };
    },
    { casing: 'snake_case' },
  );
  const tx: Transaction = Object.assign(queries, { $client, hasWritten: false });
  return tx;
}

async function inOrg<Value>(
  pool: postgres.Sql,
  orgId: string,
  work: (tx: Transaction) => Promise<Value>,
): Promise<Value> {
  const { value } = await pool
    .begin(async (client) => {
      const tx = asTransaction(client);
      const [, value] = await Promise.all([enterOrg(tx, { orgId }), work(tx)]);
      return { value };
    })
    .catch(explain);
  return value;
}

async function waitForSlot(slots: FairQueue, orgId: string): Promise<Release> {
  const late = new AbortController();
  const message = 'The database is too busy with this org, or is not answering. Try again.';
  const timer = setTimeout(() => late.abort(new Failure('unavailable', message)), QUEUE_TIMEOUT_SECONDS * 1000);
  return slots.take(orgId, late.signal).finally(() => clearTimeout(timer));
}

function roleDropped(role: string, actual: string): Failure {
  const cause = `Farhand asked for the database role ${role} and got ${actual}, so it will not serve.`;
  return new Failure('unavailable', `${cause} ${POOLER_REMEDY}`);
}

/** The role is a start-up parameter, which a pooler may drop without a word. */
async function openAs(url: string, role: string, max: number): Promise<postgres.Sql> {
  const connection = { role, application_name: role };
  const pool = await connect(url, { max, queue_timeout: QUEUE_TIMEOUT_SECONDS, connection });
  const [actual] =
    await pool`select rolname as name, rolsuper or rolbypassrls as bypasses from pg_roles where rolname = current_user`;
  if (actual?.name === role && !actual.bypasses) return pool;
  await pool.end({ timeout: 0 });
  throw actual?.name === role ? unguarded(role) : roleDropped(role, actual?.name);
}

/** The URL's own user, often a superuser, only migrates: each connection here takes a restricted role as it opens. */
export async function openDatabase(url: string): Promise<Database> {
  const tenantPool = await openAs(url, 'farhand_tenant', TENANT_CONNECTIONS);
  const identityPool = await openAs(url, 'farhand_identity', IDENTITY_CONNECTIONS).catch(async (error: unknown) => {
    await tenantPool.end({ timeout: 0 });
    throw error;
  });
  const close = async (): Promise<void> => {
    await Promise.all([tenantPool, identityPool].map((pool) => pool.end({ timeout: 5 })));
  };

  // This sets the pool's parsers to those that Drizzle's columns expect.
  const tenant = drizzle(tenantPool);
  const slots = new FairQueue(TENANT_CONNECTIONS);
  const throttle = new BusyOrgThrottle();

  async function inSlot<Value>(orgId: string, use: () => Promise<Value>): Promise<Value> {
    const release = slots.tryTake(orgId) ?? (await waitForSlot(slots, orgId));
    return use().finally(release);
  }

  return {
    identity: drizzle(identityPool, { casing: 'snake_case' }),
    withOrg: (orgId, work) =>
      inSlot(orgId, async () => {
        await throttle.start(orgId);
        return inOrg(tenant.$client, orgId, work);
      }),
    readInOrg: <Values, Row>(orgId: string, statement: Statement<Values, Row>, values: Values) =>
      inSlot(orgId, async () => {
        const batch = tenant.$client.batch([enterOrg.query(tenant, { orgId }), statement.query(tenant, values)]);
        return (await batch.catch(explain))[1] as unknown[] as Row[];
      }),
    close,
  };
}
