import type { Person } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { Eye } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../api/queries.ts';
import { useFresh } from '../../api/use-fresh.ts';
import { watched } from '../../api/watched.ts';
import { useIsMe, useWhyViewOnly } from './access.ts';
import { Avatar } from './avatar.tsx';

const MAX_AVATARS = 4;

/** Who is looking at the session. Draws nothing if that is only you. */
export function Watchers({ sessionId }: { sessionId: string }): ReactNode {
  const query = useQuery({
    queryKey: ['watchers', sessionId],
    queryFn: watched((api) => api.list('GET /v1/sessions/{id}/watchers', { id: sessionId })),
  });
  const myId = useMe().data?.user.id;
  const people = (useFresh(query) && query.data) || [];
  if (people.every(({ id }) => id === myId)) return null;
  const label = `Watching: ${people.map(({ name }) => name).join(', ')}`;
  return (
    <span className="watchers" role="img" aria-label={label} title={label}>
      {people.slice(0, MAX_AVATARS).map((person) => (
        <Avatar key={person.id} person={person} />
      ))}
      {people.length > MAX_AVATARS && <span className="avatar">+{people.length - MAX_AVATARS}</span>}
    </span>
  );
}

export function Sender({ person }: { person: Person }): ReactNode {
  return useIsMe(person.id) ? null : <small className="sender">{person.name}</small>;
}

/** Shown in place of the controls. */
export function ViewOnly(): ReactNode {
  return (
    <p className="view-only">
      <Eye />
      <span>
        <strong>View only.</strong> {useWhyViewOnly()}
      </span>
    </p>
  );
}
