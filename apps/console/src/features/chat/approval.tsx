import type { ApprovalDecision, EventData } from '@farhand/protocol';
import { CircleStop, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { Callout, ErrorNote } from '../../ui/callout.tsx';
import { useAction } from '../../ui/use-action.ts';
import type { ChatRowData } from './chat-rows.ts';

const OUTCOMES = { allow: 'Allowed', always: 'Allowed for the rest of this chat', deny: 'Denied', dropped: 'Not run' };

type Props = { chatId: string; asked: EventData<'approval.requested'>; decision: ChatRowData['decision'] };

/** What the model wants to type into a program, or a session that it wants to stop. Both wait for the person's approval. */
export function Approval({ chatId, asked, decision }: Props): ReactNode {
  const answer = useAction({
    mutationFn: (chosen: ApprovalDecision) =>
      client.call('POST /v1/chats/{id}/approvals/{approvalId}', {
        id: chatId,
        approvalId: asked.id,
        body: { decision: chosen },
      }),
  });
  const isStop = asked.action === 'stop';
  const question = isStop ? `Stop ${asked.where}?` : `Run this in ${asked.where}?`;
  const title = decision ? (OUTCOMES[decision] ?? 'Answered') : question;
  return (
    <Callout role="note" tone={decision ? 'muted' : 'warn'} icon={isStop ? CircleStop : SquareTerminal} title={title}>
      {decision && <p className="hint">{question}</p>}
      {isStop ? <p className="text">{asked.text}</p> : <pre className="asked-command">{asked.text}</pre>}
      {!decision && (
        <div className="card-actions">
          <Button look="primary" disabled={answer.isPending} onClick={() => answer.mutate('allow')}>
            {isStop ? 'Stop it' : 'Run it'}
          </Button>
          {!isStop && (
            <Button disabled={answer.isPending} onClick={() => answer.mutate('always')}>
              Always in this chat
            </Button>
          )}
          <Button disabled={answer.isPending} onClick={() => answer.mutate('deny')}>
            Deny
          </Button>
        </div>
      )}
      {!decision && !isStop && <p className="hint">Always covers every repo that this chat can reach.</p>}
      {!decision && <ErrorNote error={answer.error} />}
    </Callout>
  );
}
