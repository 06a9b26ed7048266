import { Link } from '@tanstack/react-router';
import { Inbox, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useEndedSessions, useLiveSessions } from '../../api/queries.ts';
import { FirstSession } from '../../shared/machines/first-session.tsx';
import { openStartDialog } from '../../shared/sessions/open-start-dialog.ts';
import { Button } from '../../ui/button.tsx';
import { Empty, Pending } from '../../ui/empty.tsx';

export function NothingOpen(): ReactNode {
  const [live, ended] = [useLiveSessions(), useEndedSessions()];
  if (!live.data || !ended.data) return <Pending error={live.error ?? ended.error} />;
  const sessions = [...live.data, ...ended.data];
  if (sessions.length === 0) return <FirstSession />;
  return (
    <Empty icon={Inbox} title="Nothing needs you">
      <p>Approvals, plans, questions, tasks and failed turns from all your sessions arrive here.</p>
      <div className="card-actions">
        {sessions.some(({ unread, archived }) => unread && !archived) && (
          <Link className="button" data-look="primary" to="/sessions">
            See unread sessions
          </Link>
        )}
        <Button icon={Plus} onClick={() => openStartDialog()}>
          New session
        </Button>
      </div>
    </Empty>
  );
}
