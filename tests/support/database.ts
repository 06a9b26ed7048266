import { randomBytes } from 'node:crypto';
import postgres from 'postgres';
import { inject } from 'vitest';

export type TestDatabase = {
  url: string;
  /** Queries as the database's owner, a superuser, whom row-level security does not bind. */
  sql: postgres.Sql;
  drop(): Promise<void>;
};

async function onServer(statement: string): Promise<void> {
  const sql = postgres(inject('postgresUrl'), { max: 1 });
  await sql.unsafe(statement).finally(() => sql.end());
}

/** An empty database, not yet migrated. */
export async function createDatabase(): Promise<TestDatabase> {
  const name = `farhand_test_${randomBytes(6).toString('hex')}`;
  await onServer(`create database ${name}`);
  const url = new URL(inject('postgresUrl'));
  url.pathname = name;
  const sql = postgres(url.href, { max: 2, onnotice: () => {} });
  return {
    url: url.href,
    sql,
    async drop() {
      await sql.end();
      await onServer(`drop database ${name} with (force)`);
    },
  };
}
