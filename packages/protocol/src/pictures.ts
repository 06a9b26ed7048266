import { z } from 'zod';
import { FilePath } from './checkpoints.ts';
import { DiffQuery, SessionFolder } from './review.ts';

export const RecordedPictureQuery = z.object({
  ref: z.string().max(100).describe("One of an event's `pictures`"),
});

export const AttachedPictureQuery = z.object({
  name: z.string().max(255).describe("The last part of the attachment's `path`"),
});

export const ChangedPictureQuery = DiffQuery.pick({ scope: true, turn: true }).extend({
  path: FilePath,
  side: z.enum(['before', 'after']),
  version: z
    .string()
    .max(100)
    .optional()
    .describe("From the diff's `picture`. If the file has changed since, it is refused."),
});
export type ChangedPictureQuery = z.infer<typeof ChangedPictureQuery>;

/** `engine` and `conversationId` are used only for a watch, or a session that the machine no longer has a record of. */
export const RecordedPictureTarget = SessionFolder.extend({
  kind: z.literal('picture.recorded'),
  ...RecordedPictureQuery.shape,
  engine: z.string(),
  conversationId: z.string().nullable(),
});
export type RecordedPictureTarget = z.infer<typeof RecordedPictureTarget>;

export const AttachedPictureTarget = SessionFolder.extend({
  kind: z.literal('picture.attached'),
  ...AttachedPictureQuery.shape,
});
export type AttachedPictureTarget = z.infer<typeof AttachedPictureTarget>;

export const ChangedPictureTarget = SessionFolder.extend({
  kind: z.literal('picture.changed'),
  ...ChangedPictureQuery.shape,
});
export type ChangedPictureTarget = z.infer<typeof ChangedPictureTarget>;

export const PictureTarget = z.discriminatedUnion('kind', [
  RecordedPictureTarget,
  AttachedPictureTarget,
  ChangedPictureTarget,
]);
export type PictureTarget = z.infer<typeof PictureTarget>;
