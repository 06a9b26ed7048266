import './chat-approval.css';
import type { ApprovalDecision, EventData } from '@farhand/protocol';
import { CircleStop, type LucideIcon, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { queryClient } from '../../api/query-client.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { useAction } from '../../ui/use-action.ts';

/** What a chat's model wants to type into a program, or a session that it wants to stop. */
export type Asked = EventData<'approval.requested'>;

export function lookOfApproval({ action, where }: Asked): { question: string; icon: LucideIcon } {
  return action === 'stop'
    ? { question: `Stop ${where}?`, icon: CircleStop }
    : { question: `Run this in ${where}?`, icon: SquareTerminal };
}

export function AskedText({ asked: { action, text } }: { asked: Asked }): ReactNode {
  return action === 'stop' ? <p className="text">{text}</p> : <pre className="asked-command">{text}</pre>;
}

/** `onFailure` is called as each answer goes, with null, and again if it fails. */
type Props = { chatId: string; asked: Asked; onFailure?(error: Error | null): void };

export function ApprovalForm({ chatId, asked, onFailure }: Props): ReactNode {
  const answer = useAction({
    mutationFn: (decision: ApprovalDecision) =>
      client.call('POST /v1/chats/{id}/approvals/{approvalId}', {
        id: chatId,
        approvalId: asked.id,
        body: { decision },
      }),
    onMutate: () => onFailure?.(null),
    onError: (error) => onFailure?.(error),
    onSettled: () => queryClient.invalidateQueries({ queryKey: ['chat-approvals'] }),
  });
  const isStop = asked.action === 'stop';
  return (
    <>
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
      {!isStop && <p className="hint">Always covers every repo that this chat can reach.</p>}
      <ErrorNote error={answer.error} />
    </>
  );
}
