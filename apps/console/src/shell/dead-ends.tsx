import { Link } from '@tanstack/react-router';
import { Compass, Lock, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/empty.tsx';

function ToSessions(): ReactNode {
  return (
    <Link to="/sessions" className="button" data-look="plain">
      Go to sessions
    </Link>
  );
}

/** The server answers alike for what is gone and what is private. */
export function TakenBack(): ReactNode {
  return (
    <Empty icon={Lock} title="Access was taken back">
      <p>This session is no longer shared with you, or it was deleted. Ask its owner if you still need it.</p>
      <ToSessions />
    </Empty>
  );
}

export function NotFound({ thing }: { thing: string }): ReactNode {
  return (
    <Empty icon={Compass} title={`No such ${thing}`}>
      <p>It does not exist, or it belongs to someone else. Check the address, or go back to your sessions.</p>
      <ToSessions />
    </Empty>
  );
}

export function NotFoundPage(): ReactNode {
  return <NotFound thing="page" />;
}

export function CrashPage({ error }: { error: unknown }): ReactNode {
  return (
    <Empty icon={TriangleAlert} title="This page could not be shown">
      <p>Your sessions are not affected. Farhand may have been upgraded or be out of reach: reload to try again.</p>
      <code>{String(error)}</code>
      <Button onClick={() => location.reload()}>Reload</Button>
    </Empty>
  );
}
