import type { ReactNode } from 'react';
import { ApprovalForm, type Asked, AskedText, lookOfApproval } from '../../shared/asks/chat-approval.tsx';
import { Callout } from '../../ui/callout.tsx';
import type { ChatRowData } from './chat-rows.ts';

const OUTCOMES = { allow: 'Allowed', always: 'Allowed for the rest of this chat', deny: 'Denied', dropped: 'Not run' };

type Props = { chatId: string; asked: Asked; decision: ChatRowData['decision'] };

/** What waits for the person's approval, and then how they answered. */
export function Approval({ chatId, asked, decision }: Props): ReactNode {
  const { question, icon } = lookOfApproval(asked);
  const title = decision ? (OUTCOMES[decision] ?? 'Answered') : question;
  return (
    <Callout role="note" tone={decision ? 'muted' : 'warn'} icon={icon} title={title}>
      {decision && <p className="hint">{question}</p>}
      <AskedText asked={asked} />
      {!decision && <ApprovalForm chatId={chatId} asked={asked} />}
    </Callout>
  );
}
