import { z } from 'zod';
import { Id } from './id.ts';

const MAX_NEW_BRANCH_LENGTH = 100;
/** Bots give their branches long names. */
const MAX_BRANCH_LENGTH = 255;
export const MAX_LISTED_BRANCHES = 1000;
/** What `git check-ref-format --branch` refuses, and what git would read as a flag or as another ref. */
const NOT_A_BRANCH = /[\p{Cc}\s~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|^[-/]|[./]$|^(HEAD|@)$/u;

function branchName(text: z.ZodString, maxLength: number): z.ZodString {
  return text
    .min(1, 'The branch name is empty.')
    .max(maxLength, `A branch name is at most ${maxLength} characters.`)
    .refine(
      (name) => !NOT_A_BRANCH.test(name),
      'That is not a valid branch name. Use letters, digits, dashes and slashes, with no spaces, as in fix/login.',
    );
}

export const BranchName = branchName(z.string().trim(), MAX_NEW_BRANCH_LENGTH);
/** As people type it: `main`, `Main/` or `origin/main`. */
export const ExistingBranch = branchName(
  z.string().overwrite((typed) => typed.trim().replace(/\/$/, '')),
  MAX_BRANCH_LENGTH,
);

export const WorktreeRequest = z
  .union([z.boolean(), BranchName], 'A worktree is true, false or the name of a new branch.')
  .describe('Work in a new git worktree, on a new branch: its name, or true to have one made up.');

export const WorktreeName = z.string().trim().min(1).max(500).describe("The worktree's name or branch.");

/** Which worktree a session runs in. */
export const WorktreeLaunch = z.object({
  /** The branch that it was made for, which names it whatever it has checked out now. */
  branch: ExistingBranch,
  /** Make it first. Otherwise it is there, or was removed and is checked out again. */
  create: z.boolean(),
  base: ExistingBranch.optional(),
  /** Where the branch starts, if the checkout does not have it yet. */
  commit: z
    .string()
    .regex(/^[0-9a-f]{40,64}$/)
    .optional(),
  /** The existing branch to work on, and the remote that it comes from if the checkout does not have it yet. */
  checkout: z.object({ branch: ExistingBranch, remote: z.string().optional() }).optional(),
});
export type WorktreeLaunch = z.infer<typeof WorktreeLaunch>;

export const WantedWorktree = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('newBranch'), name: BranchName, base: ExistingBranch.optional() }),
  z.object({ kind: z.literal('existingBranch'), name: ExistingBranch, base: ExistingBranch.optional() }),
  z.object({ kind: z.literal('existingWorktree'), name: WorktreeName }),
]);
export type WantedWorktree = z.infer<typeof WantedWorktree>;

/** `notes` are for the person, such as that the base could not be fetched. */
const WorktreePlan = z.object({ worktree: WorktreeLaunch, notes: z.array(z.string()) });
export type WorktreePlan = z.infer<typeof WorktreePlan>;

/** A worktree that Farhand made. */
export const Worktree = z.object({
  /** Its folder's name. */
  name: z.string(),
  path: z.string(),
  /** Null while its HEAD is detached. */
  branch: z.string().nullable(),
  /** The branch that its work lands on. */
  base: z.string().nullable(),
  /** The base has all that it committed, here or on the remote as of the last fetch. */
  merged: z.boolean(),
  /** In words, what removing it would lose. */
  unsaved: z.string().nullable(),
  /** A session is running in it. */
  inUse: z.boolean(),
});
export type Worktree = z.infer<typeof Worktree>;

export const RemoveWorktree = z.object({
  id: Id.optional().describe('Repeating a request with the same id removes nothing more.'),
  name: WorktreeName,
  discard: z.string().trim().max(500).optional().describe('Its name again, to remove it with its uncommitted work.'),
  shown: Worktree.pick({ branch: true, unsaved: true })
    .optional()
    .describe('As it was listed. If it has changed since, it is kept.'),
});
export type RemoveWorktree = z.infer<typeof RemoveWorktree>;

/** `id` is the same for every answer about one removal. */
const Removal = z.object({ id: z.string(), worktree: Worktree });
export type Removal = z.infer<typeof Removal>;

export const TidyWorktrees = z.object({
  id: Id,
  worktrees: z
    .array(Worktree.pick({ name: true, branch: true }))
    .max(1000)
    .describe('The `removable` ones, as they were listed. No other is removed.'),
});
export type TidyWorktrees = z.infer<typeof TidyWorktrees>;

const kept = z.array(Worktree.extend({ reason: z.string() }));

export const TidyPlan = z.object({
  removable: z.array(Worktree),
  kept,
  /** Why a base could not be fetched. What was merged there since is then kept. */
  notFetched: z.string().nullable(),
});
export type TidyPlan = z.infer<typeof TidyPlan>;

export const Tidied = z.object({ removed: z.array(Worktree), kept });
export type Tidied = z.infer<typeof Tidied>;

export const Branches = z.object({
  /** What a new worktree starts from: the repo's default branch, or with none the one that is checked out. */
  default: z.string().nullable(),
  /** The repo has no default branch that could be found. */
  defaultIsGuess: z.boolean().optional(),
  /** What the repo's own folder has checked out. */
  current: z.string().nullable(),
  /** The checkout's own and its remote's as of the last fetch, latest commit first. */
  items: z.array(
    z.object({
      name: z.string(),
      local: z.boolean(),
      /** The name of Farhand's worktree that has it checked out. */
      worktree: z.string().nullable(),
    }),
  ),
  /** There are older ones, which can still be named. */
  truncated: z.boolean(),
});
export type Branches = z.infer<typeof Branches>;

/** With `dryRun` nothing is removed, and a session in it does not count. */
const DropUnchanged = z.object({ branch: ExistingBranch, dryRun: z.boolean() });
export type DropUnchanged = z.infer<typeof DropUnchanged>;

const repo = z.object({ repoPath: z.string() });

export const WORKTREE_METHODS = {
  /** How to launch in that worktree, or why that cannot be done. It may fetch, and changes nothing else. */
  'worktree.plan': { params: repo.extend({ wanted: WantedWorktree }), result: WorktreePlan },
  /** Why the repo can have no worktree, if that is so. It asks no remote. */
  'worktree.obstacle': { params: repo, result: z.object({ obstacle: z.string().nullable() }) },
  'worktree.list': { params: repo, result: z.object({ items: z.array(Worktree) }) },
  /** Keeps the branch. Fails as `busy` while it is in use, and as `conflict` if work would be lost unasked. */
  'worktree.remove': { params: repo.extend(RemoveWorktree.shape), result: Removal },
  /** Removes a worktree that holds no work, and its branch. One that is gone already is not kept. */
  'worktree.dropUnchanged': {
    params: repo.extend(DropUnchanged.shape),
    result: z.object({ keptBecause: z.string().nullable() }),
  },
  /** Fetches the bases, and changes nothing else. */
  'worktree.planTidy': { params: repo, result: TidyPlan },
  'worktree.tidy': { params: repo.extend(TidyWorktrees.shape), result: Tidied },
  'branches.list': { params: repo, result: Branches },
} as const;
