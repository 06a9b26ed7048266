import type { Page, PageQuery } from '@farhand/protocol';
import { type Column, type SQL, sql } from 'drizzle-orm';

export function afterPosition(table: { createdAt: Column; id: Column }, { after }: PageQuery): SQL | undefined {
  return after && sql`(${table.createdAt}, ${table.id}) < (${after[0]}::timestamptz, ${after[1]}::uuid)`;
}

type Positioned = { id: string; createdAt: string };

export function pageOf<Item extends Positioned>(items: Item[], more: boolean): Page<Item> {
  const last = items.at(-1);
  return { items, next: last && more ? `${last.createdAt}_${last.id}` : null };
}
