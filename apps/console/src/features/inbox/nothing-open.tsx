import { Link } from '@tanstack/react-router';
import { CircleAlert, CloudOff, Inbox, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useOverview } from '../../api/queries.ts';
import { FirstSession } from '../../shared/machines/first-session.tsx';
import { openStartDialog } from '../../shared/sessions/open-start-dialog.ts';
import { unreadOf } from '../../shared/sessions/unread.ts';
import { Button } from '../../ui/button.tsx';
import { Empty, Pending } from '../../ui/empty.tsx';
import { caveatsOf } from './caveats.ts';

function SessionsLink({ children }: { children: string }): ReactNode {
  return (
    <Link className="button" data-look="primary" to="/sessions">
      {children}
    </Link>
  );
}

/** `fresh` is whether the inbox was read just now. */
export function NothingOpen({ fresh }: { fresh: boolean }): ReactNode {
  const { data: overview, error, isFetchedAfterMount } = useOverview();
  if (!overview || !isFetchedAfterMount) return <Pending error={error} />;
  if (!fresh || error) {
    return (
      <Empty icon={CloudOff} title="The inbox is out of date">
        <p>It was empty when it was last read. This page keeps trying.</p>
      </Empty>
    );
  }
  const { open, shelves } = overview;
  if (open.length === 0 && Object.values(shelves).every(({ items }) => items.length === 0)) return <FirstSession />;

  const caveats = caveatsOf(overview);
  if (caveats.length > 0) {
    return (
      <Empty icon={CircleAlert} title="Nothing to answer, but check your sessions">
        {caveats.map((caveat) => (
          <p key={caveat}>{caveat}</p>
        ))}
        <SessionsLink>See the sessions</SessionsLink>
      </Empty>
    );
  }
  return (
    <Empty icon={Inbox} title="Nothing needs you">
      <p>Approvals, plans, questions, tasks and failed turns from all your sessions arrive here.</p>
      <div className="card-actions">
        {unreadOf(overview).length > 0 && <SessionsLink>See unread sessions</SessionsLink>}
        <Button icon={Plus} onClick={() => openStartDialog()}>
          New session
        </Button>
      </div>
    </Empty>
  );
}
