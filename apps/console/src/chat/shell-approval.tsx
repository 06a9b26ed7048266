import type { ApprovalDecision, EventData } from '@farhand/protocol';
import { useMutation } from '@tanstack/react-query';
import { SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { request } from '../api/request.ts';
import { Button } from '../ui/button.tsx';
import { Callout, ErrorNote } from '../ui/callout.tsx';
import type { ChatRowData } from './chat-rows.ts';

const OUTCOMES = { allow: 'Allowed', always: 'Allowed for the rest of this chat', deny: 'Denied', dropped: 'Not run' };

type Props = { path: string; asked: EventData<'approval.requested'>; decision: ChatRowData['decision'] };

/** A command that the model wrote for a shell, which runs only on the person's tap. */
export function ShellApproval({ path, asked, decision }: Props): ReactNode {
  const answer = useMutation({
    mutationFn: (chosen: ApprovalDecision) =>
      request('POST', `${path}/approvals/${asked.id}`, { body: { decision: chosen } }),
  });
  const title = decision ? OUTCOMES[decision] : `Run this in ${asked.where}?`;
  return (
    <Callout role="note" tone={decision ? 'muted' : 'warn'} icon={SquareTerminal} title={title}>
      <pre className="asked-command">{asked.text}</pre>
      {!decision && (
        <div className="card-actions">
          <Button look="primary" disabled={answer.isPending} onClick={() => answer.mutate('allow')}>
            Run it
          </Button>
          <Button disabled={answer.isPending} onClick={() => answer.mutate('always')}>
            Always in this chat
          </Button>
          <Button disabled={answer.isPending} onClick={() => answer.mutate('deny')}>
            Deny
          </Button>
        </div>
      )}
      {!decision && <ErrorNote error={answer.error} />}
    </Callout>
  );
}
