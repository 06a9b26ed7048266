import { z } from 'zod';
import { Id } from './id.ts';

export const FilePath = z.string().min(1).max(4096);
export const FileStatus = z.enum(['added', 'modified', 'deleted', 'renamed']);

export const ChangeTotals = z.object({ files: z.int(), additions: z.int(), deletions: z.int() });
export type ChangeTotals = z.infer<typeof ChangeTotals>;

/** What differs between the checkpoints at a turn's start and at its end. */
export const TurnChanges = z.object({
  /** Null if the turn lacks a checkpoint. */
  totals: ChangeTotals.nullable(),
  /** The first few. A path that ends in a slash is a folder of many. */
  files: z.array(z.object({ path: z.string(), status: FileStatus, additions: z.int(), deletions: z.int() })),
  /** In words, why it lacks one. */
  missing: z.string().optional(),
});
export type TurnChanges = z.infer<typeof TurnChanges>;

const TARGETS = ['beforeTurn', 'turn', 'checkpoint', 'scope'] as const;

/** What to put back. */
export const RestoreTarget = z
  .object({
    beforeTurn: Id.optional().describe('Put every file back as it was before this turn.'),
    turn: Id.optional().describe('Take back what this one turn changed, and keep what came after.'),
    checkpoint: Id.optional().describe('The `undo` of an earlier restore, to reverse it.'),
    scope: z.enum(['session', 'uncommitted']).optional().describe('Discard what that diff shows of `paths`.'),
    paths: z.array(FilePath).min(1).max(100).optional().describe('Only these, as the diff names them.'),
  })
  .refine(
    (target) => TARGETS.filter((name) => target[name]).length === 1,
    'Give exactly one of beforeTurn, turn, checkpoint and scope.',
  )
  .refine(({ scope, paths }) => !scope || paths, 'With a scope, name the paths to discard.');
export type RestoreTarget = z.infer<typeof RestoreTarget>;

export const RestorePlan = z.object({
  /** Those that were changed since come first. */
  files: z.array(
    z.object({
      path: z.string(),
      action: z.enum(['change', 'create', 'delete']),
      /** Someone or something else has changed it since, and that change goes too. */
      changedSince: z.boolean(),
    }),
  ),
  /** Files past the limit of the list. */
  unlisted: z.int(),
  /** What checkpoints do not hold, and so stays as it is: submodules, other checkouts and very large files. */
  leftAlone: z.array(z.string()),
  /** In words, what else a person should know first. */
  warnings: z.array(z.string()),
  /** Names exactly this plan and these bytes, for a restore's `shown`. */
  version: z.string(),
});
export type RestorePlan = z.infer<typeof RestorePlan>;

export const Restore = RestoreTarget.safeExtend({
  /** Made by the client. Repeating it changes nothing more. */
  id: Id,
  /** A plan's `version`. If the plan would now differ, nothing is changed. */
  shown: z.string().max(100).optional(),
});
export type Restore = z.infer<typeof Restore>;

/** `undo` is the `checkpoint` that reverses it. */
export const Restored = RestorePlan.omit({ version: true }).extend({ undo: z.uuid() });
export type Restored = z.infer<typeof Restored>;

/** A restore, as a timeline tells it. */
export const FilesRestored = z.object({
  undo: z.uuid(),
  /** Which of a restore's fields named the target. */
  target: z.enum(TARGETS),
  /** The turn, or the restore that was reversed. */
  targetId: z.uuid().optional(),
  /** Only some of the target's files were asked for. */
  partial: z.boolean().optional(),
  /** It was asked for in another session of the workspace. */
  elsewhere: z.boolean().optional(),
  /** The first few of `count`. */
  paths: z.array(z.string()),
  count: z.int(),
});
export type FilesRestored = z.infer<typeof FilesRestored>;
