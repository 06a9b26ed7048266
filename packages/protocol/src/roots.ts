import { z } from 'zod';
import { Id } from './id.ts';

const MAX_PATH_LENGTH = 4096;
const path = z.string().min(1).max(MAX_PATH_LENGTH);

/** A clone into a root. The machine keeps it for a day after it has ended, unless it is dismissed. */
export const Clone = z.object({
  id: z.uuid(),
  url: z.string(),
  /** The folder that it becomes. Nothing is there until it is `done`, and then it is a repo. */
  path: z.string(),
  state: z.enum(['cloning', 'done', 'failed']),
  error: z.string().nullable(),
  startedAt: z.iso.datetime(),
});
export type Clone = z.infer<typeof Clone>;

/** A git checkout under a root, which is not a repo yet. */
export const FoundCheckout = z.object({
  path: z.string(),
  name: z.string(),
  /** Where a repo of that name was, whose folder is gone. */
  movedFrom: z.string().nullable(),
});
export type FoundCheckout = z.infer<typeof FoundCheckout>;

export const Checkouts = z.object({
  /** A root with a `problem` cannot be used. */
  roots: z.array(z.object({ path: z.string(), problem: z.string().nullable() })),
  items: z.array(FoundCheckout),
  /** The search stopped early. Others can be added by their path. */
  truncated: z.boolean(),
});
export type Checkouts = z.infer<typeof Checkouts>;

/** It names a folder and nothing else: a repo's settings are given on its machine. */
export const AddCheckout = z.object({
  id: Id.optional(),
  /** In full, from `~`, or from a root. */
  path,
  /** Needed if a repo of this name has lost its folder. True points that repo here, and false adds another. */
  moved: z.boolean().optional(),
});
export type AddCheckout = z.infer<typeof AddCheckout>;

export const StartClone = z.object({
  id: Id.optional(),
  url: z.string().max(2000),
  /** Needed if the machine has several. */
  root: path.optional(),
  /** The name of the new folder. The default is the last part of the URL. */
  folder: z.string().max(200).optional(),
});
export type StartClone = z.infer<typeof StartClone>;

/** A request that adds a repo or changes a clone is answered after the server has the new inventory. */
export const ROOT_METHODS = {
  'checkouts.list': { params: z.object({}), result: Checkouts },
  /** `path` is the real one. A folder that is a repo already stays as it is. */
  'checkouts.add': {
    params: AddCheckout.omit({ id: true }),
    result: z.object({ path: z.string(), notes: z.array(z.string()) }),
  },
  /** Starts one for each `id`, and waits a moment for it. It goes on without the link. */
  'clone.start': { params: StartClone.extend({ id: z.uuid() }), result: Clone },
  /** Stops it if it is under way, and takes it off the list. */
  'clone.dismiss': { params: z.object({ id: z.uuid() }), result: z.object({}) },
} as const;
