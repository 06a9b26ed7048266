import type { Database, Transaction } from '@farhand/db';
import { MAX_PAGE_BYTES } from '@farhand/protocol';
import { type SQLWrapper, sql } from 'drizzle-orm';
import { type Reader, takeReadSlot } from './read-slots.ts';

/** A Drizzle select with its `orderBy`, and no `limit` yet. */
export interface OrderedQuery<Row> {
  limit(count: number): SQLWrapper & PromiseLike<Row[]>;
}

/** The size of the pages that each transaction has measured. */
const bytesRead = new WeakMap<Transaction, number>();

/**
 * How many of a query's first rows fit in a page. The first always does. Postgres measures them as text, one at a time,
 * and stops at the first that does not fit.
 */
export async function countFitting(
  tx: Transaction,
  query: OrderedQuery<unknown>,
  limit: number,
  maxBytes: number = MAX_PAGE_BYTES,
): Promise<number> {
  const [last] = await tx.execute<{ place: number; bytes: number }>(sql`
    select place::int, bytes::int from (
      select count(*) over so_far as place, sum(octet_length(page_row::text)) over so_far as bytes,
        lead(false, 1, true) over so_far as is_last
      from (${query.limit(limit).getSQL()}) page_row window so_far as (rows unbounded preceding)
    ) measured
    where bytes > ${maxBytes} or is_last limit 1`);
  if (!last) return 0;
  bytesRead.set(tx, (bytesRead.get(tx) ?? 0) + last.bytes);
  return last.bytes > maxBytes ? Math.max(1, last.place - 1) : last.place;
}

/** At most `limit` rows, and fewer if they are large. So only `more` says whether the query has others. */
export async function readPage<Row>(
  tx: Transaction,
  query: OrderedQuery<Row>,
  limit: number,
): Promise<{ rows: Row[]; more: boolean }> {
  // A row may have been added since the count.
  const count = Math.max(1, await countFitting(tx, query, limit));
  const rows = await query.limit(count + 1);
  return { rows: rows.slice(0, count), more: rows.length > count };
}

/** A transaction that reads pages, once this reader has a slot. Never call it inside another transaction. */
export async function readPaced<Value>(
  reader: Reader & { db: Database },
  read: (tx: Transaction) => Promise<Value>,
  signal?: AbortSignal,
): Promise<Value> {
  const release = await takeReadSlot(reader, signal);
  let bytes = 0;
  try {
    return await reader.db.withOrg(reader.orgId, (tx) =>
      read(tx).finally(() => {
        bytes = bytesRead.get(tx) ?? 0;
      }),
    );
  } finally {
    release(bytes);
  }
}
