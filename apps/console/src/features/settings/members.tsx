import type { Me, OrgMember, Role } from '@farhand/protocol';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { useMembers } from '../../api/queries.ts';
import { refresh } from '../../api/query-client.ts';
import { Avatar } from '../../shared/people/avatar.tsx';
import { grantableRoles, isAdmin, roleWords } from '../../shared/people/roles.ts';
import { Confirm } from '../../ui/confirm.tsx';
import { ConfirmButton } from '../../ui/confirm-button.tsx';
import { Select } from '../../ui/form.tsx';
import { Rows } from '../../ui/rows.tsx';
import { FormerMembers } from './former-members.tsx';
import { Invitations } from './invitations.tsx';
import { Section } from './section.tsx';

/** `member` is as the page showed them when the role was chosen. */
type Change = { member: OrgMember; role: Role };

function ConfirmRole({ member: { id, name, role: from }, role, onClose }: Change & { onClose(): void }): ReactNode {
  return (
    <Confirm
      title={`Change ${name} from ${from} to ${role}?`}
      action="Change role"
      run={() => client.call('PATCH /v1/members/{id}', { id, body: { role, from } }).finally(() => refresh())}
      onClose={onClose}
    >
      {roleWords(role).means}
      {(from === 'owner' || from === 'admin') &&
        role !== 'owner' &&
        ' Invitations of theirs that they could no longer give are withdrawn.'}
      {role === 'viewer' && ' What they have shared to drive can then only be viewed.'}
    </Confirm>
  );
}

export function Members({ me }: { me: Me }): ReactNode {
  const members = useMembers();
  const [change, setChange] = useState<Change>();
  const roles = grantableRoles(me);

  function controls(member: OrgMember): ReactNode {
    const { id, name, role } = member;
    if (!isAdmin(me) || !(role in roles)) return <span className="row-note role">{roleWords(role).label}</span>;
    return (
      <>
        <Select
          bare
          label={`Role of ${name}`}
          options={roles}
          value={role}
          onChange={({ target }) => setChange({ member, role: target.value as Role })}
        />
        <ConfirmButton
          label={`Remove ${name}`}
          action="Remove member"
          run={() => client.call('DELETE /v1/members/{id}', { id }).then(() => refresh())}
        >
          Their shares end, both ways, and their tokens and machines are revoked. Their sessions and chats stay, unread,
          until an admin deletes them.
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
      {isAdmin(me) && <FormerMembers />}
      {change && <ConfirmRole {...change} onClose={() => setChange(undefined)} />}
    </>
  );
}
