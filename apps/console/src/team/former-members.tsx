import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { client } from '../api/client.ts';
import { refresh } from '../api/query-client.ts';
import { Rows, Section } from '../settings/section.tsx';
import { Avatar } from '../sharing/avatar.tsx';
import { ConfirmButton } from '../ui/confirm-button.tsx';
import { holdingsWords } from './holdings.ts';

export function FormerMembers(): ReactNode {
  const former = useQuery({ queryKey: ['former-members'], queryFn: () => client.list('GET /v1/org/former-members') });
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
              <span className="clip">{holdingsWords(person)}</span>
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
              This deletes {holdingsWords(person)} from the server. Files on their machines are not touched.
            </ConfirmButton>
          </>
        )}
      </Rows>
    </Section>
  );
}
