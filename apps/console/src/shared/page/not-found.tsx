import { useQuery } from '@tanstack/react-query';
import { Link, useParams } from '@tanstack/react-router';
import { Compass, Lock, Trash2 } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { client } from '../../api/client.ts';
import { urlInOrg, windowIdentity } from '../../api/window-identity.ts';
import { Empty, Pending } from '../../ui/empty.tsx';

function ToSessions(): ReactNode {
  return (
    <Link to="/sessions" className="button" data-look="plain">
      Go to sessions
    </Link>
  );
}

/** The server answers alike for what is gone and what is private, but an owner always sees their own. */
export function SessionGone({ isOwn }: { isOwn: boolean }): ReactNode {
  if (isOwn) {
    return (
      <Empty icon={Trash2} title="This session was deleted">
        <p>Its timeline is no longer on the server.</p>
        <ToSessions />
      </Empty>
    );
  }
  return (
    <Empty icon={Lock} title="You can no longer see this session">
      <p>It is no longer shared with you, or it was deleted. Ask its owner if you still need it.</p>
      <ToSessions />
    </Empty>
  );
}

/** Moves the window if the session or chat in its address is in another of the person's orgs. True until that is settled. */
function useFollowToItsOrg(): boolean {
  const { sessionId, chatId } = useParams({ strict: false });
  const holding = sessionId ?? chatId ?? '';
  const { data, isLoading } = useQuery({
    queryKey: ['orgs', holding],
    queryFn: () => client.list('GET /v1/orgs', { query: { holding } }),
    enabled: holding !== '',
    refetchInterval: false,
    gcTime: 0,
  });
  const orgId = data?.find(({ id }) => id !== windowIdentity().org)?.id;
  useEffect(() => {
    if (orgId) location.replace(urlInOrg(orgId, location.href));
  }, [orgId]);
  return isLoading || orgId !== undefined;
}

export function NotFound({ thing }: { thing: string }): ReactNode {
  if (useFollowToItsOrg()) return <Pending />;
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
