import type { Page } from '@farhand/protocol';
import { type Column, type SQL, sql } from 'drizzle-orm';
import { z } from 'zod';

const Position = z
  .string()
  .transform((text) => text.split('_'))
  .pipe(
    z.tuple(
      [z.iso.datetime().refine((at) => !at.startsWith('0000'), 'There is no year 0.'), z.uuid()],
      'Pass the `next` of the previous page.',
    ),
  );

/** Paging by position and not by offset, so that a new row shifts no page. */
export const PageQuery = z.object({
  after: Position.optional(),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
});
export type PageQuery = z.infer<typeof PageQuery>;

export function afterPosition(table: { createdAt: Column; id: Column }, { after }: PageQuery): SQL | undefined {
  return after && sql`(${table.createdAt}, ${table.id}) < (${after[0]}::timestamptz, ${after[1]}::uuid)`;
}

/** `rows` were read with one more than the limit, which tells whether there is another page. */
export function toPage<Item extends { id: string; createdAt: string }>(rows: Item[], { limit }: PageQuery): Page<Item> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next: last && rows.length > limit ? `${last.createdAt}_${last.id}` : null };
}
