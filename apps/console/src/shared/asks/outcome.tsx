import { type AnswerDelivery, type Ask, type InboxAsk, maskSecrets, outcomeOfAsk } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Status, type StatusWords, UNKNOWN_STATUS } from '../../ui/status.tsx';
import { useAction } from '../../ui/use-action.ts';
import { Fold } from '../timeline/fold.tsx';
import { isUndelivered, localTime } from './ask-words.ts';
import { Plan } from './plan.tsx';
import { refreshAsks } from './use-answer.ts';

const DELIVERIES: Record<AnswerDelivery['state'], StatusWords> = {
  waiting: { tone: 'busy', label: 'Goes when the agent is idle' },
  sending: { tone: 'busy', label: 'Sending' },
  held: { tone: 'warn', label: 'Held until your next prompt' },
  delivered: { tone: 'good', label: 'Delivered' },
};
const NEXT_SESSION: StatusWords = { tone: 'warn', label: 'Waits for the next session' };

/** How an ask ended and who ended it, and for a task whether the agent has heard. */
export function Outcome({ ask }: { ask: Ask & Partial<Pick<InboxAsk, 'sessionEnded'>> }): ReactNode {
  const { outcome, words } = outcomeOfAsk(ask, localTime);
  const { delivery } = ask;
  const send = useAction({
    mutationFn: () => client.call('POST /v1/asks/{id}/send-now', { id: ask.id }),
    onSettled: refreshAsks,
  });
  const hasNoAgent = ask.sessionEnded && isUndelivered(ask);
  const status = hasNoAgent ? NEXT_SESSION : delivery && (DELIVERIES[delivery.state] ?? UNKNOWN_STATUS);
  const canSend = !hasNoAgent && (delivery?.state === 'waiting' || delivery?.state === 'held');
  return (
    <>
      <div className="ask-outcome">
        <span>{outcome}</span>
        {status && <Status tone={status.tone}>{status.label}</Status>}
      </div>
      {words && <blockquote className="text">{maskSecrets(words)}</blockquote>}
      {ask.detail.plan && (
        <Fold title="The plan">
          <Plan>{ask.detail.plan}</Plan>
        </Fold>
      )}
      {delivery?.reason && delivery.state !== 'delivered' && <p className="text ask-reason">{delivery.reason}</p>}
      {canSend && (
        <div className="ask-actions">
          <Button disabled={send.isPending} onClick={() => send.mutate()}>
            Send now
          </Button>
        </div>
      )}
      {canSend && <ErrorNote error={send.error} />}
    </>
  );
}
