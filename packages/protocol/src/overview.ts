import { z } from 'zod';
import { ChoiceName } from './engines.ts';
import { Page, PageQuery } from './pages.ts';
import { Session } from './sessions.ts';

export const SessionChanges = z.object({
  name: z
    .string()
    .overwrite((name) => name.replace(/[\s\p{Cc}]+/gu, ' ').trim())
    .max(100, 'A name is at most 100 characters.')
    .nullable()
    .optional()
    .describe('Empty or null goes back to the start of its first prompt.'),
  pinned: z.boolean().optional(),
  archived: z.boolean().optional().describe('Only a session that has ended can be archived.'),
  model: ChoiceName.optional().describe('One of its `choices`. It holds for this session only, as does `mode`.'),
  mode: ChoiceName.optional(),
});
export type SessionChanges = z.infer<typeof SessionChanges>;

/** Where an ended session is listed. `interrupted` ones were reaped or lost, and have not been resumed. */
export const Shelf = z.enum(['interrupted', 'pinned', 'ended', 'archived']);
export type Shelf = z.infer<typeof Shelf>;

/** A shelf goes on at `GET /v1/overview/ended`. */
export const Overview = z.object({
  /** All that have not ended, by what needs you. */
  open: z.array(Session),
  shelves: z.record(Shelf, Page(Session)),
});
export type Overview = z.infer<typeof Overview>;

export const ShelfQuery = PageQuery.extend({ shelf: Shelf.default('ended') });
export type ShelfQuery = z.infer<typeof ShelfQuery>;
