import { z } from 'zod';
import { Id } from './id.ts';
import { PushChanges, SessionFolder } from './review.ts';
import { WebUrl } from './web-url.ts';

/** GitHub's own limits. */
export const MAX_PULL_REQUEST_TITLE = 256;
export const MAX_PULL_REQUEST_BODY = 65_536;

/** What the forge says of a pull request, in short. */
export const PullRequestFacts = z.object({
  url: WebUrl,
  number: z.int(),
  state: z.enum(['open', 'closed', 'merged']),
  draft: z.boolean(),
  /** The branch that it would merge. */
  branch: z.string().max(1024),
  /** The branch that it would merge into. */
  base: z.string().max(1024),
  /** The commit that the checks are of. */
  commit: z.string().max(64),
  /** How many of its checks are in each state. */
  checkCounts: z.object({ passed: z.int(), failed: z.int(), pending: z.int() }),
  /** Why some checks are missing, if the forge would not list them. */
  checksUnread: z.string().max(1000).nullable(),
});
export type PullRequestFacts = z.infer<typeof PullRequestFacts>;

/** What a list shows of a workspace's pull request. */
export const PullRequestSummary = PullRequestFacts.extend({
  /** When the forge said so. */
  readAt: z.iso.datetime(),
  /** When it was last seen to change. */
  changedAt: z.iso.datetime(),
  /** When the forge was last asked, whether or not it answered. */
  askedAt: z.iso.datetime(),
});
export type PullRequestSummary = z.infer<typeof PullRequestSummary>;

/** A check run or a commit status. */
export const PullRequestCheck = z.object({
  id: z.string(),
  name: z.string(),
  state: z.enum(['failed', 'pending', 'passed', 'skipped']),
  /** The forge's own word, such as `timed_out`. Null until it has ended. */
  conclusion: z.string().nullable(),
  url: WebUrl.nullable(),
  /** What the forge says of a failure: its summary, its annotations and the end of its log. */
  detail: z.string(),
});
export type PullRequestCheck = z.infer<typeof PullRequestCheck>;

/** A review, a comment on a line, or a comment in the conversation. */
export const PullRequestComment = z.object({
  id: z.string(),
  author: z.string(),
  body: z.string(),
  verdict: z.enum(['approved', 'changes_requested']).nullable(),
  path: z.string().nullable(),
  /** Null if that line has changed since. */
  line: z.int().nullable(),
  url: WebUrl.nullable(),
  at: z.string(),
});
export type PullRequestComment = z.infer<typeof PullRequestComment>;

/** Where a new pull request would go. `repository` is as in `github.com/acme/shop`. */
export const PullRequestTarget = z.object({ repository: z.string().max(1024), base: z.string().max(1024) });
export type PullRequestTarget = z.infer<typeof PullRequestTarget>;

export const PullRequest = PullRequestFacts.extend({
  title: z.string(),
  /** Failed ones are first. */
  checks: z.array(PullRequestCheck),
  /** The newest ones, oldest first. */
  comments: z.array(PullRequestComment),
  /** There are comments besides these. */
  moreComments: z.boolean(),
  target: PullRequestTarget,
});
export type PullRequest = z.infer<typeof PullRequest>;

export const NoPullRequest = z.object({
  state: z.literal('none'),
  url: z.null(),
  number: z.null(),
  checks: z.array(PullRequestCheck),
  branch: z.string().nullable(),
  /** Null if Farhand cannot open one. */
  target: PullRequestTarget.nullable(),
  /** Why it cannot, and what would let it. */
  unavailable: z.string().nullable(),
  /** Where to open one in a browser, as the remote printed at a push. */
  link: WebUrl.nullable(),
});
export type NoPullRequest = z.infer<typeof NoPullRequest>;

export const PullRequestOrNone = z.union([PullRequest, NoPullRequest]);
export type PullRequestOrNone = z.infer<typeof PullRequestOrNone>;

const ShownPush = PushChanges.shape.shown.unwrap();

export const OpenPullRequest = z.object({
  /** Made by the client. Repeating it returns the pull request that it opened. */
  id: Id,
  title: z.string().trim().min(1, 'The title is empty.').max(MAX_PULL_REQUEST_TITLE),
  body: z.string().max(MAX_PULL_REQUEST_BODY).default(''),
  draft: z.boolean().optional(),
  /** From the diff, and from the `target`. If any of it has changed since, nothing is pushed or opened. */
  shown: ShownPush.extend({ target: PullRequestTarget.optional() }).optional(),
});
export type OpenPullRequest = z.infer<typeof OpenPullRequest>;

/** The runner finds the forge from the repo's own remotes. The server names none, and never has a token. */
export const PULL_REQUEST_METHODS = {
  'pullRequest.read': { params: SessionFolder, result: PullRequestOrNone },
  /** For the session's branch. Null if it has none that can be read. */
  'pullRequest.look': { params: SessionFolder, result: z.object({ facts: PullRequestFacts.nullable() }) },
  /** The same for a branch by its name, since its worktree may be gone. */
  'pullRequest.refresh': {
    params: PullRequestFacts.pick({ branch: true, base: true }).extend({ repoPath: z.string() }),
    result: z.object({ facts: PullRequestFacts.nullable() }),
  },
  /** It never pushes. After `pushFirst`, the server pushes, and asks again with the branch that it `pushed`. */
  'pullRequest.open': {
    params: SessionFolder.extend(OpenPullRequest.shape).extend({ pushed: z.string().optional() }),
    result: z.union([
      z.object({ pushFirst: ShownPush }),
      /** The forge was asked to open it, and this came in place of an answer. */
      z.object({ unconfirmed: z.string() }),
      z.object({ pullRequest: PullRequest, openedByThisRequest: z.boolean() }),
    ]),
  },
} as const;
