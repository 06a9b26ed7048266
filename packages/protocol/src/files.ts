import { z } from 'zod';
import { MAX_FILES_PER_PAGE, MAX_LOCATED_PATHS } from './limits.ts';
import { SessionFolder } from './review.ts';

const FilePath = z
  .string()
  .max(4096)
  .refine((path) => !path.includes('\0'), 'A path cannot hold a NUL character.');

export const FileQuery = z.object({
  path: FilePath.default('').describe(
    "From the workspace's folder, or else from the session's own, or absolute. Without it, the workspace's folder",
  ),
});
export type FileQuery = z.infer<typeof FileQuery>;

export const FolderQuery = FileQuery.extend({
  after: z
    .string()
    .regex(/^[01](?:[\da-f]{2}){1,1024}$/, 'Pass the `next` of the previous page.')
    .optional(),
  limit: z.coerce.number<number>().int().min(1).max(MAX_FILES_PER_PAGE).default(MAX_FILES_PER_PAGE),
});
export type FolderQuery = z.infer<typeof FolderQuery>;

/** The `size` of a folder or a link is 0. */
export const FolderEntry = z.object({ name: z.string(), kind: z.enum(['file', 'folder', 'link']), size: z.number() });
export type FolderEntry = z.infer<typeof FolderEntry>;

/** Folders first, then by name. `path` is from the workspace's folder, with every link followed. */
export const FolderPage = z.object({ path: z.string(), items: z.array(FolderEntry), next: z.string().nullable() });
export type FolderPage = z.infer<typeof FolderPage>;

export const FileFacts = z.object({
  /** From the workspace's folder, with every link followed. */
  path: z.string(),
  /** A `picture` is known by its name. */
  kind: z.enum(['file', 'picture', 'folder']),
  size: z.number(),
  /** Changes whenever the file does. */
  version: z.string(),
  /** By the machine's clock. */
  changedAt: z.iso.datetime(),
});
export type FileFacts = z.infer<typeof FileFacts>;

export const FileText = FileFacts.extend({
  /** Masked, with each line where the file has it. Null for a folder and for binary data. An SVG picture has text. */
  text: z.string().nullable(),
  /** The file goes on after `text`. */
  truncated: z.boolean(),
});
export type FileText = z.infer<typeof FileText>;

export const FindQuery = z.object({ name: z.string().max(300).default('').describe('Part of a name or of a path') });
export type FindQuery = z.infer<typeof FindQuery>;

/** Best first. With `more`, a longer name may find others. */
export const FoundFiles = z.object({ items: z.array(z.object({ path: z.string() })), more: z.boolean() });
export type FoundFiles = z.infer<typeof FoundFiles>;

export const LocateFiles = z.object({
  paths: z.array(FilePath.max(1000)).max(MAX_LOCATED_PATHS),
  from: FilePath.optional().describe("The folder to try first, such as a reply's `cwd`"),
});
export type LocateFiles = z.infer<typeof LocateFiles>;

/** One for each path, in order. Null if it names nothing in the workspace. */
export const LocatedFiles = z.object({ items: z.array(FileFacts.nullable()) });
export type LocatedFiles = z.infer<typeof LocatedFiles>;

export const FILE_METHODS = {
  'files.list': { params: SessionFolder.extend(FolderQuery.shape), result: FolderPage },
  'files.text': { params: SessionFolder.extend(FileQuery.shape), result: FileText },
  'files.find': { params: SessionFolder.extend(FindQuery.shape), result: FoundFiles },
  'files.locate': { params: SessionFolder.extend(LocateFiles.shape), result: LocatedFiles },
} as const;

/** The stream breaks if the file changes while it is read, unless it is text that only grows. */
export const FileTarget = SessionFolder.extend({ kind: z.literal('file'), ...FileQuery.shape });
export type FileTarget = z.infer<typeof FileTarget>;
