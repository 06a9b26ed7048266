import { z } from 'zod';

/** `next` goes into the following request's `after` (or `before`, when paging back), and is null at the end. */
export type Page<Item> = { items: Item[]; next: string | null };

export function Page<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return z.object({ items: z.array(item), next: z.string().nullable() });
}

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
  limit: z.coerce.number<number>().int().min(1).max(1000).default(100),
});

export type PageQuery = z.infer<typeof PageQuery>;
