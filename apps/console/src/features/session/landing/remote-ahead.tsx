import type { Diff, Session } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { counted } from '../../../lib/counted.ts';
import { Callout } from '../../../ui/callout.tsx';
import { remoteAheadMessage } from './agent-messages.ts';
import { SendToAgent, takesProse } from './send-to-agent.tsx';
import { useFixRequests } from './use-fix-requests.ts';

type Props = { session: Session; diff: Diff; onSent(): void };

function FixRequest(props: Omit<Props, 'diff'> & { text: string }): ReactNode {
  const earlier = useFixRequests(props.session, 'remoteAhead');
  return earlier && <SendToAgent {...props} earlier={earlier}>{`Hand to ${props.session.engineLabel}`}</SendToAgent>;
}

/** For a branch that cannot be pushed until it has someone else's commits. On the base branch, an update does that. */
export function RemoteAhead({ session, diff, onSent }: Props): ReactNode {
  const { push, branch, baseBranch, underWay } = diff;
  if (!push?.behind || !push.theirs || push.lease || branch === baseBranch || underWay || session.access !== 'drive')
    return null;
  return (
    <Callout tone="warn" title={`${push.remote} has ${counted(push.behind, 'commit')} that this branch lacks`}>
      <p>
        A push is refused until the branch has {push.behind === 1 ? 'it' : 'them'}.
        {!takesProse(session) && ' Pull in a terminal there.'}
      </p>
      <div>
        <FixRequest
          session={session}
          text={remoteAheadMessage(`${push.remote}/${branch}`, push.theirs)}
          onSent={onSent}
        />
      </div>
    </Callout>
  );
}
