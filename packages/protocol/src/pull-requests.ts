import { z } from 'zod';

/** What a list shows of a workspace's pull request. */
export const PullRequestSummary = z.object({
  url: z.string(),
  number: z.int(),
  state: z.enum(['open', 'closed', 'merged']),
  draft: z.boolean(),
  /** The branch that it would merge. */
  branch: z.string(),
  /** How many of its checks are in each state. */
  checkCounts: z.object({ passed: z.int(), failed: z.int(), pending: z.int() }),
  /** When the forge said so. */
  readAt: z.iso.datetime(),
});
export type PullRequestSummary = z.infer<typeof PullRequestSummary>;
