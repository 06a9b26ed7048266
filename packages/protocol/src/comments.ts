import { z } from 'zod';
import { FilePath } from './checkpoints.ts';
import { Id } from './id.ts';
import { COMMENT_NEIGHBOURS, MAX_COMMENT_CHARACTERS, MAX_COMMENTS, MAX_QUOTED_CHARACTERS } from './limits.ts';
import { MessageText } from './messages.ts';

const Quoted = z.string().max(MAX_QUOTED_CHARACTERS);
const Neighbours = z.array(Quoted).max(COMMENT_NEIGHBOURS);
const Words = z
  .string()
  .max(MAX_COMMENT_CHARACTERS, `A comment can have ${MAX_COMMENT_CHARACTERS} characters. Shorten it.`);

/** A line of a diff as it stood when a comment was made on it, with enough around it to tell it from an equal line. */
export const CommentedLine = z.object({
  sign: z.enum(['+', '-', ' ']),
  /** In the old file for a removed line, and in the new for any other. */
  number: z.int32().positive(),
  text: Quoted,
  /** The nearest comes first in both. */
  before: Neighbours.optional(),
  after: Neighbours.optional(),
  /** If another line had the same text, the most of these neighbours that such a line had too. */
  shared: z.int32().nonnegative().optional(),
});
export type CommentedLine = z.infer<typeof CommentedLine>;

export const CommentContent = z.object({
  path: FilePath,
  line: CommentedLine,
  text: Words,
  /** What stands in its editor while that is open. Discarding it leaves `text`. */
  draft: Words.nullable().default(null),
});
export type CommentContent = z.infer<typeof CommentContent>;

/** A review comment that is not sent yet. It belongs to a workspace, and only its author sees it. */
export const Comment = CommentContent.extend({ id: z.uuid(), version: z.int() });
export type Comment = z.infer<typeof Comment>;

const count = z.coerce.number<string | number>().int().min(0).max(1e9);

/** What a change to a comment was made from. If the comment has moved on from that, the change is refused. */
export const CommentBasis = z.object({
  version: count.default(0).describe('The version that you saw, or 0 for a new comment.'),
  edit: Id.optional().describe('Names a series of changes, each of which may follow one whose answer was lost.'),
  step: count.default(0).describe('Rises with each change of an `edit`. An earlier step changes nothing.'),
});
export type CommentBasis = z.infer<typeof CommentBasis>;

export const SaveComment = CommentContent.extend(CommentBasis.shape);

/** Null once it is deleted or sent. */
export const SavedComment = z.object({ comment: Comment.nullable() });
export type SavedComment = z.infer<typeof SavedComment>;

export const SendComments = z.object({
  /** The message's id. Repeating it sends nothing more. */
  id: Id,
  text: MessageText,
  /** Those that the text carries. If one has changed or gone, nothing is sent. */
  comments: z
    .array(z.object({ id: Id, version: z.int() }))
    .min(1)
    .max(MAX_COMMENTS),
});
export type SendComments = z.infer<typeof SendComments>;
