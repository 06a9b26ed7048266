import { fillPlaceholders, getTableColumns, type Placeholder, type SQL, sql } from 'drizzle-orm';
import { PgDialect, type PgTable } from 'drizzle-orm/pg-core';
import type postgres from 'postgres';

/** A pool, or one transaction's connection. */
export interface HasClient {
  $client: Pick<postgres.Sql, 'unsafe'>;
}

type Query<Values> = (db: HasClient, values: Values) => postgres.PendingQuery<postgres.Row[]>;

export interface Statement<Values, Row> {
  /** Statements that are called together in a transaction share one round trip, in that order. */
  (db: HasClient, values: Values): Promise<Row[]>;
  /** The same, not yet sent, for a batch. */
  query: Query<Values>;
}
type Slots<Values> = { [Name in keyof Values]-?: Placeholder };

const dialect = new PgDialect({ casing: 'snake_case' });

/**
 * Columns for a select, after which the transaction avoids sequential scans. Prepared statements and foreign key checks
 * keep their plans, and one made while a table was small would go on reading all of it. This raises the planner's cost
 * for a scan that cannot be avoided, which would start JIT, so JIT is turned off too.
 */
export const PLAN_BY_KEYS: SQL = sql`set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)`;

function compile<Values>(write: (slots: Slots<Values>) => SQL): Query<Values> {
  const query = dialect.sqlToQuery(
    write(new Proxy({} as Slots<Values>, { get: (_, name: string) => sql.placeholder(name) })),
  );
  return ({ $client }, values) => {
    const params = fillPlaceholders(query.params, values as Record<string, unknown>);
    return $client.unsafe(query.sql, params as postgres.SerializableParameter[], { prepare: true, simple: false });
  };
}

/**
 * A statement that is planned once for each connection, for paths that run thousands of times a second. One plan serves
 * all values, so it should find its rows by a key.
 */
export function prepared<Values, Row = unknown>(write: (slots: Slots<Values>) => SQL): Statement<Values, Row> {
  const query = compile(write);
  const call = async (db: HasClient, values: Values): Promise<Row[]> =>
    (await query(db, values).execute()) as unknown[] as Row[];
  return Object.assign(call, { query });
}

/** The same for whole rows of one table, as Drizzle gives them. `write` gives what follows `where`. */
export function preparedRows<Table extends PgTable, Name extends string>(
  table: Table,
  write: (slots: Record<Name, Placeholder>) => SQL,
): (db: HasClient, values: Record<Name, unknown>) => Promise<Table['$inferSelect'][]> {
  const fields = Object.entries(getTableColumns(table));
  const columns = sql.join(
    fields.map(([, column]) => column),
    sql`, `,
  );
  const run = compile<Record<Name, unknown>>((slots) => sql`select ${columns} from ${table} where ${write(slots)}`);
  const toRow = (cells: unknown[]): Table['$inferSelect'] =>
    Object.fromEntries(
      fields.map(([name, column], index) => [
        name,
        cells[index] === null ? null : column.mapFromDriverValue(cells[index]),
      ]),
    );
  return async (db, values) => (await run(db, values).values().execute()).map(toRow);
}
