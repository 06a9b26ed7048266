import { z } from 'zod';
import { BaseStanding, Merged, MergeIntoBase, UpdateFromBase } from './base-branch.ts';
import { ChangeTotals, FilePath, FileStatus, Restore, Restored, RestorePlan, RestoreTarget } from './checkpoints.ts';
import { Id } from './id.ts';
import { MAX_DIFF_FILES } from './limits.ts';
import { MessageText } from './messages.ts';
import { WebUrl } from './web-url.ts';

/** `version` names its content. */
export const PictureSide = z.object({ bytes: z.int(), version: z.string() });
export type PictureSide = z.infer<typeof PictureSide>;

export const ChangedFile = z.object({
  /** Relative to the repo's folder, or to the session's worktree. */
  path: z.string(),
  /** An untracked file is `added`. */
  status: FileStatus,
  /** Where a renamed file was. */
  oldPath: z.string().nullable(),
  /** In git's format, with well-known secrets masked. Empty if `omitted`. */
  patch: z.string(),
  /**
   * Why there is no patch. One that is `folded` comes when asked for by `path`, and a `huge` one never does.
   * A `checkout` is another git repository, or a submodule with changes inside.
   * An `undone` file is as it was at the start, but not as last committed.
   * A `staged` file is as last committed, and only git's index has it otherwise.
   * A `folder` stands for very many files. Its path ends in a slash, and asking for that `path` lists them.
   */
  omitted: z.enum(['binary', 'folded', 'huge', 'checkout', 'undone', 'folder', 'unreadable', 'staged']).nullable(),
  /** Git has it as unmerged, or it lacks a change that the merge under way brought. A commit takes it as it is. */
  conflict: z.boolean().optional(),
  /** A submodule that lacks the commit which the last commit names, so that a commit would take that change back. */
  submoduleBehind: z.boolean().optional(),
  /** How many files a `folder` stands for. */
  fileCount: z.int().optional(),
  /** Lines that are otherwise equal now end in this. The patch has them as removed and added. */
  lineEndings: z.enum(['lf', 'crlf']).optional(),
  additions: z.int(),
  deletions: z.int(),
  /** It differs from the last commit, and so can be committed. */
  uncommitted: z.boolean(),
  /** The patch adds a well-known kind of secret. It is masked here, and would be committed as it is. */
  addsSecret: z.boolean().optional(),
  /** Names the content and mode that were read, for a commit's `shown`. Only with `scope=uncommitted`. */
  version: z.string().optional(),
  /** For a picture, the sides that `GET /v1/sessions/{id}/pictures/changed` gives. */
  picture: z.object({ before: PictureSide.optional(), after: PictureSide.optional() }).optional(),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

export const Unpushed = z.object({
  remote: z.string(),
  /** Commits that the remote lacked when the machine last heard from it. */
  ahead: z.int(),
  /** The remote does not have this branch yet. */
  isNew: z.boolean(),
  /** Commits on the remote's branch that this one lacks, if any. An ordinary push is then refused. */
  behind: z.int().optional(),
  /** With `behind`: the commit that the remote's branch is at. */
  theirs: z.string().optional(),
  /** The remote's commit, if a forced push may replace it: the branch is the workspace's own, and once had it. */
  lease: z.string().optional(),
  /**
   * The branch's commits that come from the base on this machine, and that the remote's base lacks. The diff leaves
   * them out, and a pull request would not. A push would be the first to publish `unpushed` of them.
   */
  fromBase: z.object({ commits: z.int(), unpushed: z.int() }).optional(),
  /** Where to open a pull request, as the remote printed at a push. */
  link: WebUrl.optional(),
});
export type Unpushed = z.infer<typeof Unpushed>;

export const Diff = z.object({
  files: z.array(ChangedFile),
  /** Changed files past the limit of the list. */
  unlisted: z.int(),
  /** Of all changed files, listed or not. */
  totals: ChangeTotals,
  /** How many files differ from the last commit, whether or not this view lists them. */
  uncommitted: z.int(),
  /** The commit compared with, or that was checked out at the checkpoint compared with. Null if there was none. */
  base: z.string().nullable(),
  /** The branch that the workspace is updated from and merged into. Null if there is none. */
  baseBranch: z.string().nullable(),
  /** Something that git has begun in the folder, and not finished. */
  underWay: z.enum(['merge', 'rebase', 'cherry-pick', 'revert']).nullable(),
  /** The machine no longer knows where the session started, so `base` is the last commit. */
  startUnknown: z.boolean(),
  /** The machine has no checkpoint from the session's start, so work that was uncommitted then is listed too. */
  noStartCheckpoint: z.boolean().optional(),
  /** The last commit. Null if there is none. */
  head: z.string().nullable(),
  /** Null on a detached HEAD. */
  branch: z.string().nullable(),
  /** Null with no branch, commit or remote to push. */
  push: Unpushed.nullable(),
  /** Other live sessions in the same folder. Their changes cannot be told from this one's. */
  otherSessions: z.int(),
});
export type Diff = z.infer<typeof Diff>;

export const DiffQuery = z.object({
  path: FilePath.optional(),
  /** `uncommitted` compares with the last commit, and so is what a commit would hold. */
  scope: z.enum(['session', 'uncommitted']).optional(),
  turn: Id.optional().describe('What this one turn changed.'),
  context: z.coerce
    .number<string | number>()
    .int()
    .min(0)
    .max(1_000_000)
    .optional()
    .describe('Unchanged lines around each change. The default is 3.'),
});
export type DiffQuery = z.infer<typeof DiffQuery>;

const gitName = z.string().max(1024);

export const CommitChanges = z.object({
  /** Made by the client. Repeating it returns the commit that it made. */
  id: Id,
  message: MessageText,
  /** As the diff names them. A rename is its `path` and its `oldPath`. Only a merge may have none. */
  paths: z.array(FilePath).max(2 * MAX_DIFF_FILES),
  /** From the diff with `scope=uncommitted`. If any of it has changed since, nothing is committed. */
  shown: z
    .object({
      head: gitName.nullable(),
      branch: gitName.nullable(),
      files: z.array(z.object({ path: FilePath, version: gitName })).max(MAX_DIFF_FILES),
    })
    .optional(),
});
export type CommitChanges = z.infer<typeof CommitChanges>;

export const Committed = z.object({
  commit: z.string(),
  /** The files that the checkout's own hooks changed or added on the way, if any. */
  changedByHooks: z.array(z.string()).optional(),
});
export type Committed = z.infer<typeof Committed>;

export const PushChanges = z.object({
  /** From the diff. If any of it has changed since, nothing is pushed. */
  shown: z.object({ head: gitName, branch: gitName, remote: gitName }).optional(),
  /** The diff's `push.lease`. It forces the push, if the remote's branch is still at that commit. It needs `shown`. */
  lease: gitName.min(1).optional(),
});
export type PushChanges = z.infer<typeof PushChanges>;

export const Pushed = z.object({
  remote: z.string(),
  branch: z.string(),
  commit: z.string(),
  link: Unpushed.shape.link,
});
export type Pushed = z.infer<typeof Pushed>;

/** `cwd` serves once the runner has dropped its record of the session, and only if it belongs to that repo. */
export const SessionFolder = z.object({ sessionId: z.uuid(), repoPath: z.string(), cwd: z.string() });
export type SessionFolder = z.infer<typeof SessionFolder>;

/** The writes that a session's timeline tells of. */
const WriteKind = z.enum(['restore', 'update', 'merge']);
export type WriteKind = z.infer<typeof WriteKind>;

/** `at` is by the machine's clock, like the times of turns. */
const RestoreDone = Restored.extend({ target: RestoreTarget, at: z.number() });
export type RestoreDone = z.infer<typeof RestoreDone>;

/** Each fails as `conflict`, in git's own words where git refused. A write that is `busy` is still going on. */
export const REVIEW_METHODS = {
  'review.diff': { params: SessionFolder.extend(DiffQuery.shape), result: Diff },
  'review.commit': { params: SessionFolder.extend(CommitChanges.shape), result: Committed },
  /** `pushId` is new for each push that changed the remote. */
  'review.push': {
    params: SessionFolder.extend(PushChanges.shape),
    result: Pushed.extend({ pushId: z.uuid().optional() }),
  },
  'review.planRestore': { params: SessionFolder.extend({ target: RestoreTarget }), result: RestorePlan },
  /** Fails as `conflict` while an agent works in the folder. */
  'review.restore': { params: SessionFolder.extend({ request: Restore }), result: RestoreDone },
  'review.standing': { params: SessionFolder, result: BaseStanding },
  'review.update': { params: SessionFolder.extend(UpdateFromBase.shape), result: Merged },
  'review.merge': { params: SessionFolder.extend(MergeIntoBase.shape), result: Merged },
  /** What came of an earlier request, and nothing if it was not done. Fails as `busy` while it is under way. */
  'review.outcome': {
    params: SessionFolder.extend({ id: Id, kind: WriteKind }),
    result: z.object({ restored: RestoreDone.optional(), merged: Merged.optional() }),
  },
  /** Differs exactly when the tracked and unignored files do, committed or not. Null outside a git checkout. */
  'review.fingerprint': { params: SessionFolder, result: z.object({ fingerprint: z.string().nullable() }) },
} as const;
