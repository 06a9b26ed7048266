import type { Diff, PushChanges, Session } from '@farhand/protocol';

export type Step = 'commit' | 'push' | 'force' | 'pullRequest' | 'update' | 'merge';

/** What a push would send, as this diff shows it. */
export function shownPush({ head, branch, push }: Diff): PushChanges['shown'] {
  return head && branch && push ? { head, branch, remote: push.remote } : undefined;
}

export const isOffBase = ({ branch, baseBranch }: Diff): boolean =>
  Boolean(branch && baseBranch && branch !== baseBranch);

/** The steps that make sense in this checkout, in their usual order, and whether each has something to do now. */
export function stepsOf(diff: Diff): Map<Step, boolean> {
  const { push, baseBranch, head, underWay } = diff;
  const steps = new Map<Step, boolean>([['commit', diff.uncommitted > 0 || underWay === 'merge']]);
  if (push) steps.set(push.lease ? 'force' : 'push', push.lease !== undefined || push.ahead > 0 || push.isNew);
  if (push && isOffBase(diff)) steps.set('pullRequest', true);
  if (baseBranch && head && (push || isOffBase(diff))) steps.set('update', !underWay);
  if (isOffBase(diff)) steps.set('merge', !underWay);
  return steps;
}

/** What most people do with the commits next, if anything. */
export function stepAfterCommit(diff: Diff, { pullRequest }: Session): Step | undefined {
  const { push } = diff;
  if (diff.underWay) return undefined;
  if (push?.lease) return 'force';
  // A push would be refused. On the base branch, an update brings in what is missing.
  if (push?.behind) return diff.branch === diff.baseBranch ? 'update' : undefined;
  if (push && push.ahead > 0) return 'push';
  if (!isOffBase(diff) || diff.totals.files === 0 || diff.uncommitted > 0) return undefined;
  if (!push) return 'merge';
  // Commits that came after one was merged or closed need another.
  return pullRequest?.state === 'open' || pullRequest?.commit === diff.head ? undefined : 'pullRequest';
}
