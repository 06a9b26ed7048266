import { z } from 'zod';
import { Id } from './id.ts';
import { MessageText } from './messages.ts';

/** How a workspace stands to its base branch. */
export const BaseStanding = z.object({
  base: z.string(),
  /** The base that was chosen, if that no longer exists. `base` is then the default branch. */
  goneBase: z.string().optional(),
  /** Null on a detached HEAD. */
  branch: z.string().nullable(),
  head: z.string(),
  /** Commits that a merge would add to the base. */
  ahead: z.int(),
  /** Commits that an update would bring in. */
  behind: z.int(),
  /** The files in which the two conflict. */
  conflicts: z.array(z.string()),
  /** Files with uncommitted changes, which a merge leaves behind. */
  uncommitted: z.int(),
  /** Files that a merge would change outside the repo's folder, if that is a subfolder of a checkout. No diff shows them. */
  outside: z.int(),
  /** Why the base could not be fetched, if it could not. The figures are then from the last fetch. */
  notFetched: z.string().nullable(),
});
export type BaseStanding = z.infer<typeof BaseStanding>;

export const UpdateFromBase = z.object({
  /** Made by the client. Repeating it gives the same answer, and merges nothing more. */
  id: Id,
  /** From the standing. If any of it has changed since, nothing is merged. */
  shown: BaseStanding.pick({ base: true, branch: true, head: true }).optional(),
});
export type UpdateFromBase = z.infer<typeof UpdateFromBase>;

/** `message` is for the merge commit, if one is needed. */
export const MergeIntoBase = UpdateFromBase.extend({ message: MessageText.optional() });
export type MergeIntoBase = z.infer<typeof MergeIntoBase>;

export const Merged = BaseStanding.pick({ base: true, branch: true, notFetched: true }).extend({
  /** Where the branch that took them is now. */
  commit: z.string(),
  /** How many commits it gained, not counting the merge. With 0 it had them all. */
  commits: z.int(),
  /** Submodules that could not be moved along, and so show as changed until `git submodule update`. */
  submodulesBehind: z.array(z.string()).optional(),
});
export type Merged = z.infer<typeof Merged>;
