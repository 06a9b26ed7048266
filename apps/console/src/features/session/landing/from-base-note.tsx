import type { Diff } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { counted } from '../../../lib/counted.ts';
import { Callout } from '../../../ui/callout.tsx';

/** Warns of the local base's commits that a push or a pull request takes along. */
export function FromBaseNote({ diff, step }: { diff: Diff; step: 'push' | 'pullRequest' }): ReactNode {
  const { push, baseBranch } = diff;
  const count = step === 'push' ? push?.fromBase?.unpushed : push?.fromBase?.commits;
  if (!count) return null;
  const [verb, place] = step === 'push' ? ['publishes', push?.remote] : ['includes', `the remote's ${baseBranch}`];
  const [are, them] = count === 1 ? ['It is', 'it'] : ['They are', 'them'];
  return (
    <Callout tone="warn" title={`This also ${verb} ${counted(count, 'commit')} from ${baseBranch} on this machine`}>
      <p>
        {are} not on {place}, and Changes does not show {them}.
        {step === 'pullRequest' && ` To keep ${them} out of the pull request, push ${baseBranch} first.`}
      </p>
    </Callout>
  );
}
