import type { Notice } from '@farhand/protocol';
import { ArrowRightLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { Fold } from '../../shared/timeline/fold.tsx';
import { SessionLink } from '../../shared/timeline/notice-card.tsx';
import { Callout } from '../../ui/callout.tsx';

/** On both timelines, each with a link to the other. The new session's also has the brief. */
export function HandOverNotice({ notice: { text, sessionId, brief } }: { notice: Notice }): ReactNode {
  return (
    <>
      <Callout role="note" tone="busy" icon={ArrowRightLeft} title="Handed over">
        <p className="text">{text}</p>
        <SessionLink sessionId={sessionId} />
      </Callout>
      {brief && (
        <Fold title="The brief" preview={brief}>
          <p className="text">{brief}</p>
        </Fold>
      )}
    </>
  );
}
