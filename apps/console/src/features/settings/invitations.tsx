import type { CreatedInvitation, Me, Role } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { refresh } from '../../api/query-client.ts';
import { watched } from '../../api/watched.ts';
import { grantableRoles, roleWords } from '../../shared/people/roles.ts';
import { ConfirmButton } from '../../ui/confirm-button.tsx';
import { Field, Form, Select, type Values } from '../../ui/form.tsx';
import { Rows } from '../../ui/rows.tsx';
import { expiry, Section, ShownOnce } from './section.tsx';

export function Invitations({ me }: { me: Me }): ReactNode {
  const invitations = useQuery({
    queryKey: ['invitations'],
    queryFn: watched((api) => api.list('GET /v1/invitations')),
  });
  const [role, setRole] = useState<Role>('member');
  const [created, setCreated] = useState<CreatedInvitation>();

  async function invite({ note }: Values): Promise<void> {
    setCreated(await client.call('POST /v1/invitations', { body: { role, note: note?.trim() || undefined } }));
    refresh('invitations');
  }

  return (
    <Section title="Invitations" about="Farhand sends no email. Make a link, and pass it on yourself.">
      <Form action="Make a link" run={invite}>
        <Field label="Who it is for (optional)" name="note" required={false} maxLength={100} autoComplete="off" />
        <Select
          label="Role"
          options={grantableRoles(me)}
          value={role}
          onChange={({ target }) => setRole(target.value as Role)}
        />
      </Form>
      <p className="hint">{roleWords(role).means}</p>
      {created && invitations.data?.some(({ id }) => id === created.id) && (
        <ShownOnce secret={created.url}>It lets one person join as {created.role}, whoever opens it.</ShownOnce>
      )}
      <Rows query={invitations}>
        {({ id, note, role, expiresAt }) => (
          <>
            <div className="row-main">
              <strong className="clip">{note ?? 'Invitation'}</strong>
              <span className="clip">{`${roleWords(role).label} · ${expiry(expiresAt)}`}</span>
            </div>
            <ConfirmButton
              label={`Withdraw the invitation${note ? ` for ${note}` : ''}`}
              action="Withdraw"
              run={() => client.call('DELETE /v1/invitations/{id}', { id }).then(() => refresh('invitations'))}
            >
              Its link stops working.
            </ConfirmButton>
          </>
        )}
      </Rows>
    </Section>
  );
}
