import './pull-request-status.css';
import type { PullRequestFacts } from '@farhand/protocol';
import { GitMerge, GitPullRequest, GitPullRequestClosed, GitPullRequestDraft, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { useClock } from '../../lib/clock.ts';
import { counted } from '../../lib/counted.ts';
import { Age } from '../../ui/age.tsx';
import { type StatusWords, UNKNOWN_STATUS } from '../../ui/status.tsx';

const OLD_AFTER_MS = 2 * 60_000;

const STATES: Record<string, StatusWords & { icon: LucideIcon }> = {
  open: { tone: 'good', label: 'Open', icon: GitPullRequest },
  draft: { tone: 'muted', label: 'Draft', icon: GitPullRequestDraft },
  merged: { tone: 'busy', label: 'Merged', icon: GitMerge },
  closed: { tone: 'muted', label: 'Closed', icon: GitPullRequestClosed },
};

function checkWords({ checkCounts, checksUnread }: PullRequestFacts): StatusWords | undefined {
  const { failed, pending, passed } = checkCounts;
  if (failed > 0) return { tone: 'bad', label: `${counted(failed, 'check')} failed` };
  if (pending > 0) return { tone: 'warn', label: `${counted(pending, 'check')} running` };
  if (checksUnread) return { tone: 'muted', label: 'Checks unknown' };
  return passed > 0 ? { tone: 'good', label: 'Checks passed' } : undefined;
}

/** A pull request's number, state and checks, with their age once they may have changed. */
export function PullRequestStatus({ facts, readAt }: { facts: PullRequestFacts; readAt: string | number }): ReactNode {
  const isOpen = facts.state === 'open';
  const isOld = useClock((now) => now - new Date(readAt).getTime() > OLD_AFTER_MS);
  const {
    tone,
    label,
    icon: Icon,
  } = STATES[isOpen && facts.draft ? 'draft' : facts.state] ?? { ...UNKNOWN_STATUS, icon: GitPullRequest };
  const checks = isOpen && checkWords(facts);
  return (
    <span className="pull-request-status">
      <span data-tone={tone}>
        <Icon />#{facts.number} {label}
      </span>
      {checks && <span data-tone={checks.tone}>{checks.label}</span>}
      {isOld && facts.state !== 'merged' && (
        <span data-tone="muted">
          as of <Age at={readAt} />
        </span>
      )}
    </span>
  );
}
