import type { Me, OrgMember } from '@farhand/protocol';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { refresh } from '../api/query-client.ts';
import { request } from '../api/request.ts';
import { Rows, Section } from '../settings/section.tsx';
import { Avatar } from '../sharing/avatar.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { ConfirmButton } from '../ui/confirm-button.tsx';
import { Select } from '../ui/form.tsx';
import { Invitations } from './invitations.tsx';
import { useMembers } from './queries.ts';
import { grantableRoles, isAdmin, ROLES } from './roles.ts';

export function Members({ me }: { me: Me }): ReactNode {
  const members = useMembers();
  const change = useMutation({
    mutationFn: ({ id, role }: { id: string; role: string }) => request('PATCH', `members/${id}`, { body: { role } }),
    onSettled: () => refresh(),
  });
  const roles = grantableRoles(me);

  function controls({ id, name, role }: OrgMember): ReactNode {
    if (!isAdmin(me) || !(role in roles)) return <span className="row-note role">{ROLES[role].label}</span>;
    return (
      <>
        <Select
          bare
          label={`Role of ${name}`}
          options={roles}
          value={role}
          onChange={({ target }) => change.mutate({ id, role: target.value })}
        />
        <ConfirmButton
          label={`Remove ${name}`}
          action="Remove member"
          run={() => request('DELETE', `members/${id}`).then(() => refresh())}
        >
          They lose all that was shared with them, and their tokens and machines are revoked.
        </ConfirmButton>
      </>
    );
  }

  return (
    <>
      <Section
        title="Members"
        about="Sessions and machines are private to their owner. No role sees what was not shared."
      >
        <ErrorNote error={change.error} />
        <Rows query={members}>
          {(member) => (
            <>
              <Avatar person={member} />
              <div className="row-main">
                <strong className="clip">{member.id === me.user.id ? `${member.name} (you)` : member.name}</strong>
                <span className="clip">{member.email}</span>
              </div>
              {controls(member)}
            </>
          )}
        </Rows>
      </Section>
      {isAdmin(me) && <Invitations me={me} />}
    </>
  );
}
