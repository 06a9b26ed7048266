import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { refresh } from '../../api/query-client.ts';
import { watched } from '../../api/watched.ts';
import { Avatar } from '../../shared/people/avatar.tsx';
import { ConfirmButton } from '../../ui/confirm-button.tsx';
import { Rows } from '../../ui/rows.tsx';
import { describeCounts } from './data-counts.ts';
import { Section } from './section.tsx';

export function FormerMembers(): ReactNode {
  const former = useQuery({
    queryKey: ['former-members'],
    queryFn: watched((api) => api.list('GET /v1/org/former-members')),
  });
  if (!former.data?.length) return null;
  return (
    <Section
      title="Former members"
      about="Nobody in the org can read what they left. It is theirs again if they come back."
    >
      <Rows query={former}>
        {(person) => (
          <>
            <Avatar person={person} />
            <div className="row-main">
              <strong className="clip">{person.name}</strong>
              <span className="clip">{describeCounts(person)}</span>
            </div>
            <ConfirmButton
              label={`Delete what ${person.name} left`}
              action="Delete for good"
              run={() =>
                client
                  .call('DELETE /v1/org/former-members/{id}', { id: person.id })
                  .then(() => refresh('former-members'))
              }
            >
              This deletes {describeCounts(person)} from the server. Files on their machines are not touched.
            </ConfirmButton>
          </>
        )}
      </Rows>
    </Section>
  );
}
