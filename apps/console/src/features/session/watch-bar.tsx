import '../../shared/people/people.css';
import type { Conversation, Session } from '@farhand/protocol';
import { Eye } from 'lucide-react';
import type { ReactNode } from 'react';
import { useConversations } from '../../api/queries.ts';
import { PickUp } from '../../shared/conversations/pick-up.tsx';
import { Prose } from '../../ui/prose.tsx';
import { Readings } from './readings.tsx';

function advice({ running }: Conversation): string {
  if (running === false) return 'It has ended. Continue it to take it over.';
  return `It ${running ? 'is' : 'may be'} running outside Farhand. Fork it to take it over.`;
}

/** Shown in place of the composer, since Farhand types only into processes that it started. */
export function WatchBar({ session }: { session: Session }): ReactNode {
  const { data, error } = useConversations(session.repoId);
  const conversation = error ? undefined : data?.find(({ id }) => id === session.conversationId);
  const otherwise = error?.message ?? (data ? 'The machine no longer has this conversation.' : '');
  return (
    <div className="dock">
      <div className="view-only watch-bar">
        <Eye />
        <p>
          <strong>Read-only.</strong> <Prose>{conversation ? advice(conversation) : otherwise}</Prose>
        </p>
        {conversation && <PickUp look="primary" repoId={session.repoId} conversation={conversation} />}
      </div>
      <Readings session={session} />
    </div>
  );
}
