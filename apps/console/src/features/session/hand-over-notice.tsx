import type { Notice } from '@farhand/protocol';
import { skipToken, useQuery } from '@tanstack/react-query';
import { ArrowRightLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { client, failedWith } from '../../api/client.ts';
import { Fold } from '../../shared/timeline/fold.tsx';
import { SessionLink } from '../../shared/timeline/notice-card.tsx';
import { Callout } from '../../ui/callout.tsx';

/** On both timelines, each with a link to the other. The new session's also has the brief, and is the only one if it failed. */
export function HandOverNotice({ notice: { code, text, sessionId: id, brief } }: { notice: Notice }): ReactNode {
  // A share of this session does not reach the other one, which may also have been deleted.
  const other = useQuery({
    queryKey: ['linked-session', id],
    queryFn: id ? () => client.call('GET /v1/sessions/{id}', { id }) : skipToken,
    refetchInterval: false,
  });
  const mayOpen = other.isFetched && !failedWith(other.error, 'not_found');
  const failed = code === 'hand_over_failed';
  return (
    <>
      <Callout
        role="note"
        tone={failed ? 'bad' : 'busy'}
        icon={ArrowRightLeft}
        title={failed ? 'Hand-over failed' : 'Handed over'}
      >
        <p className="text">{text}</p>
        {mayOpen && <SessionLink sessionId={id} />}
      </Callout>
      {brief && (
        <Fold title="The brief" preview={brief}>
          <p className="text">{brief}</p>
        </Fold>
      )}
    </>
  );
}
