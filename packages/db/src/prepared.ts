import { fillPlaceholders, getTableColumns, type Placeholder, type Query, type SQL, sql } from 'drizzle-orm';
import { PgDialect, type PgTable } from 'drizzle-orm/pg-core';
import type postgres from 'postgres';
import type { Pipeline } from './pipeline.ts';

/** A pool, or one transaction's connection. */
export interface Driven {
  $client: Pick<postgres.Sql, 'unsafe'>;
  pipeline?: Pipeline;
}

export interface Statement<Values, Row> {
  /** Statements that are called together in a transaction share one round trip, in that order. */
  (db: Driven, values: Values): Promise<Row[]>;
  /** The two halves of a call, for a caller that sends it in a batch. */
  query(db: Driven, values: Values): postgres.PendingQuery<postgres.Row[]>;
  read(result: unknown[]): Row[];
}
type Slots<Values> = { [Name in keyof Values]-?: Placeholder };

export const dialect: PgDialect = new PgDialect({ casing: 'snake_case' });

/**
 * Columns for a select, after which the transaction finds rows by their keys. Prepared statements and foreign key checks
 * keep their plans, and one made while a table was small would go on reading all of it. A scan that cannot be avoided
 * then looks dear enough to compile, so that is off too.
 */
export const PLAN_BY_KEYS: SQL = sql`set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)`;

function compile<Values>(write: (slots: Slots<Values>) => SQL): Statement<Values, never>['query'] {
  const slots = new Proxy({} as Slots<Values>, { get: (_, name: string) => sql.placeholder(name) });
  // At first use, since modules that import each other may not have finished loading before then.
  let query: Query | undefined;
  return ({ $client }, values) => {
    query ??= dialect.sqlToQuery(write(slots));
    const params = fillPlaceholders(query.params, values as Record<string, unknown>);
    return $client.unsafe(query.sql, params as never[], { prepare: true, simple: false });
  };
}

function statement<Values, Row>(
  query: Statement<Values, Row>['query'],
  read: Statement<Values, Row>['read'],
): Statement<Values, Row> {
  const call = (db: Driven, values: Values): Promise<Row[]> =>
    (db.pipeline?.send(query(db, values)) ?? query(db, values).execute()).then(read);
  return Object.assign(call, { query, read });
}

/**
 * A statement that is written once and planned once for each connection, for paths that run thousands of times a second.
 * One plan serves all values, so it should find its rows by a key.
 */
export function prepared<Values, Row = never>(write: (slots: Slots<Values>) => SQL): Statement<Values, Row> {
  return statement(compile(write), (result) => result as Row[]);
}

/** The same for whole rows of one table, as Drizzle gives them. `write` gives what follows `where`. */
export function preparedRows<Table extends PgTable, Name extends string>(
  table: Table,
  write: (slots: Record<Name, Placeholder>) => SQL,
): Statement<Record<Name, unknown>, Table['$inferSelect']> {
  const fields = Object.entries(getTableColumns(table));
  const columns = sql.join(
    fields.map(([, column]) => column),
    sql`, `,
  );
  const run = compile<Record<Name, unknown>>((slots) => sql`select ${columns} from ${table} where ${write(slots)}`);
  function toRow(cells: unknown[]): Table['$inferSelect'] {
    const row: Record<string, unknown> = {};
    fields.forEach(([name, column], index) => {
      row[name] = cells[index] === null ? null : column.mapFromDriverValue(cells[index]);
    });
    return row;
  }
  return statement(
    (db, values) => run(db, values).values() as never,
    (result) => (result as unknown[][]).map(toRow),
  );
}
