import '../landing/landing.css';
import type { Diff, Session } from '@farhand/protocol';
import {
  ArrowDownToLine,
  ArrowUpFromLine,
  Check,
  GitBranch,
  GitCommitHorizontal,
  GitMerge,
  GitPullRequest,
} from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { counted } from '../../../lib/counted.ts';
import { GitError } from '../../../shared/git/git-error.tsx';
import { Button } from '../../../ui/button.tsx';
import { Callout } from '../../../ui/callout.tsx';
import { Prose } from '../../../ui/prose.tsx';
import { BaseDialog } from '../landing/base-dialog.tsx';
import { ForcePushDialog } from '../landing/force-push-dialog.tsx';
import { PushDialog } from '../landing/push-dialog.tsx';
import { RemoteAhead } from '../landing/remote-ahead.tsx';
import { isOffBase, type Step, shownPush, stepAfterCommit, stepsOf } from '../landing/steps.ts';
import { type StepItem, StepsMenu } from '../landing/steps-menu.tsx';
import { usePush } from '../landing/use-push.ts';
import { ForgeLink } from '../pull-request/forge-link.tsx';
import { OpenDialog } from '../pull-request/open-dialog.tsx';
import { usePullRequest } from '../pull-request/use-pull-request.ts';
import { CommitDialog } from './commit-dialog.tsx';
import { LineCounts } from './file-summary.tsx';

function BranchPlace({ diff }: { diff: Diff }): ReactNode {
  const isRebasing = diff.underWay === 'rebase' && !diff.branch;
  return (
    <p className="branch-place">
      <span>
        <GitBranch />
        <strong className="clip">{diff.branch ?? (isRebasing ? 'Rebase under way' : 'Detached HEAD')}</strong>
      </span>
      <span>
        {isOffBase(diff) && <span className="hint clip">into {diff.baseBranch}</span>}
        <span className="hint">{counted(diff.totals.files, 'file')}</span>
        <LineCounts files={[diff.totals]} />
      </span>
      {diff.underWay && !isRebasing && <small data-tone="warn">{diff.underWay} under way</small>}
      {diff.push?.behind && !diff.push.lease && (
        <small data-tone="warn">
          {counted(diff.push.behind, 'commit')} behind {diff.push.remote}
        </small>
      )}
    </p>
  );
}

/** Where the changes stand, and the next step towards landing them. The other steps are in its menu. */
export function ChangesBar({ session, diff }: { session: Session; diff: Diff }): ReactNode {
  const [dialog, setDialog] = useState<Step>();
  const [done, setDone] = useState<{ words: string; step?: Step; warning?: string }>();
  const push = usePush(session.id, (words) => setDone({ words, step: 'push' }));
  // Someone may have opened one elsewhere. Reading it brings it to the session.
  usePullRequest(session.id, { enabled: isOffBase(diff) && diff.push?.isNew === false });
  const base = diff.baseBranch ?? '';
  const steps = stepsOf(diff);

  function run(step: Step): void {
    setDone(undefined);
    push.reset();
    if (step === 'push' && !diff.push?.fromBase?.unpushed) push.mutate({ shown: shownPush(diff) });
    else setDialog(step);
  }

  const looks: Record<Step, Pick<StepItem, 'label' | 'icon'> & { short?: string }> = {
    commit: { label: 'Commit…', icon: GitCommitHorizontal },
    push: { label: push.isPending ? 'Pushing…' : 'Push', icon: ArrowUpFromLine },
    force: { label: 'Force push…', icon: ArrowUpFromLine },
    pullRequest: {
      label: session.pullRequest?.state === 'open' ? 'Pull request…' : 'Open a pull request…',
      short: 'Pull request…',
      icon: GitPullRequest,
    },
    update: { label: `Update from ${base}…`, short: 'Update…', icon: ArrowDownToLine },
    merge: { label: `Merge into ${base}…`, short: 'Merge…', icon: GitMerge },
  };
  const itemFor = (step: Step): StepItem => ({
    ...looks[step],
    disabled: push.isPending || !steps.get(step),
    run: () => run(step),
  });
  const next = stepAfterCommit(diff, session);
  const buttons: Step[] = [...(steps.get('commit') || !next ? (['commit'] as const) : []), ...(next ? [next] : [])];
  const shared = {
    session,
    onClose: () => setDialog(undefined),
    onDone(words: string, warning?: string): void {
      setDialog(undefined);
      setDone({ words, step: dialog, warning });
    },
  };

  return (
    <>
      <div className="changes-bar">
        <BranchPlace diff={diff} />
        {session.access === 'drive' && (
          <>
            {buttons.map((step, index) => {
              const { label, disabled, run } = itemFor(step);
              return (
                <Button
                  key={step}
                  look={index === 0 && steps.get(step) ? 'primary' : 'plain'}
                  title={step === 'push' ? `Push ${diff.branch} to ${diff.push?.remote}` : undefined}
                  disabled={disabled}
                  onClick={run}
                >
                  {looks[step].short ?? label}
                  {step === 'push' && <span className="step-count">{diff.push?.ahead}</span>}
                </Button>
              );
            })}
            <StepsMenu items={[...steps.keys()].filter((step) => !buttons.includes(step)).map(itemFor)} />
          </>
        )}
      </div>
      <div className="changes-notes">
        <RemoteAhead session={session} diff={diff} onSent={push.reset} />
        <GitError error={push.error} />
        {done && (
          <Callout tone="good" icon={Check} title={done.words}>
            {diff.branch && !diff.push && done.step === 'commit' && <p>This checkout has no remote to push to.</p>}
            {done.step === 'push' && diff.push?.link && !session.pullRequest && <ForgeLink link={diff.push.link} />}
          </Callout>
        )}
        {done?.warning && (
          <Callout tone="warn">
            <p>
              <Prose>{done.warning}</Prose>
            </p>
          </Callout>
        )}
      </div>
      {dialog === 'commit' && <CommitDialog {...shared} />}
      {dialog === 'push' && <PushDialog diff={diff} {...shared} />}
      {dialog === 'force' && <ForcePushDialog diff={diff} {...shared} />}
      {dialog === 'pullRequest' && <OpenDialog diff={diff} {...shared} />}
      {(dialog === 'update' || dialog === 'merge') && <BaseDialog kind={dialog} base={base} {...shared} />}
    </>
  );
}
