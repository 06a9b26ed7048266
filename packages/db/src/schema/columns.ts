import { type PgTimestampBuilderInitial, timestamp } from 'drizzle-orm/pg-core';

export function time(): PgTimestampBuilderInitial<''> {
  return timestamp({ withTimezone: true, precision: 3 });
}
