import type { Access, Me, OrgMember, Share } from '@farhand/protocol';
import { type UseQueryResult, useMutation, useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { ShieldAlert } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { useMembers } from '../../api/queries.ts';
import { watched } from '../../api/watched.ts';
import { Callout, ErrorNote } from '../../ui/callout.tsx';
import { Pending } from '../../ui/empty.tsx';
import { Select } from '../../ui/form.tsx';
import { Modal } from '../../ui/modal.tsx';
import { Avatar } from './avatar.tsx';
import { isAdmin } from './roles.ts';

/** A `sessionId` shares that session, and its absence the repo. */
export type Shared = { name: string; machine: string; repoId: string; sessionId?: string };

type Choice = Access | 'none';

const TO_VIEW = { none: 'No access', view: 'Can view' };
const TO_DRIVE = { ...TO_VIEW, drive: 'Can drive' };

/** On a closed list these keys choose at once, which here would give someone a shell. They open it instead. */
function openInstead(event: KeyboardEvent<HTMLSelectElement>): void {
  if (!/^(\S|Arrow\w+|Page\w+|Home|End)$/.test(event.key) || event.ctrlKey || event.metaKey) return;
  if (!('showPicker' in HTMLSelectElement.prototype)) return;
  event.preventDefault();
  event.currentTarget.showPicker();
}

function useShares(kind: 'sessions' | 'repos', id: string): UseQueryResult<{ items: Share[]; brief?: string | null }> {
  return useQuery({
    queryKey: ['shares', id],
    queryFn: watched((api) => api.call(`GET /v1/${kind}/{id}/shares`, { id })),
  });
}

function Alone({ me }: { me: Me }): ReactNode {
  return (
    <p className="hint">
      Nobody else is in {me.org.name} yet.{' '}
      {isAdmin(me) && (
        <Link className="link" to="/settings/$tab" params={{ tab: 'members' }}>
          Invite someone
        </Link>
      )}
    </p>
  );
}

export function ShareDialog(props: Shared & { me: Me; onClose(): void }): ReactNode {
  const { me, name, machine, repoId, sessionId, onClose } = props;
  const target = sessionId ? ({ kind: 'sessions', id: sessionId } as const) : ({ kind: 'repos', id: repoId } as const);
  const members = useMembers();
  const shares = useShares(target.kind, target.id);
  const repoShares = useShares('repos', repoId).data?.items;
  const change = useMutation({
    mutationFn: ({ userId, access, from }: { userId: string; access: Choice; from: Choice }) =>
      access === 'none'
        ? client.call(`DELETE /v1/${target.kind}/{id}/shares/{userId}`, { id: target.id, userId })
        : client.call(`PUT /v1/${target.kind}/{id}/shares/{userId}`, {
            id: target.id,
            userId,
            body: { access, from: from === 'none' ? null : from },
          }),
    onSettled: () => shares.refetch(),
    // One request at a time, so that the last choice wins.
    scope: { id: target.id },
  });
  const others = members.data?.filter(({ id }) => id !== me.user.id);

  function row(member: OrgMember): ReactNode {
    const { id, role, email } = member;
    const granted = shares.data?.items.find(({ userId }) => userId === id)?.access ?? 'none';
    const displayed = change.isPending && change.variables.userId === id ? change.variables.access : granted;
    const inherited = sessionId && repoShares?.find(({ userId }) => userId === id)?.access;
    return (
      <li key={id} className="row">
        <Avatar person={member} />
        <div className="row-main">
          <strong className="clip">{member.name}</strong>
          <span className="clip">{role === 'viewer' ? `${email} · a viewer never drives` : email}</span>
          {inherited && <small data-tone="warn">The repo's share lets them {inherited} it anyway</small>}
        </div>
        <Select
          bare
          label={`Access for ${member.name}`}
          options={[role, me.role].includes('viewer') && granted !== 'drive' ? TO_VIEW : TO_DRIVE}
          value={displayed}
          onKeyDown={openInstead}
          onChange={({ target }) => change.mutate({ userId: id, access: target.value as Choice, from: displayed })}
        />
      </li>
    );
  }

  const description = sessionId
    ? 'Viewing shows the whole timeline and the terminal. Choose No access to take a share back.'
    : `This covers every session in ${name}, past and future. Driving also lets them start new ones.`;
  return (
    <Modal title={sessionId ? 'Share this session' : `Share ${name}`} description={description} onClose={onClose}>
      <Callout tone="warn" role="note" icon={ShieldAlert} title="Driving means running commands on your machine">
        <p>Someone who drives can do whatever you can on {machine}, with your files and keys, in any folder.</p>
      </Callout>
      <p className="hint">
        A live terminal cannot be masked: anyone who views it sees a secret that is on the screen. Elsewhere, secrets of
        well-known formats are masked.
      </p>
      {shares.data?.brief && (
        <label className="field">
          They can also read this brief of earlier sessions, even if those are not shared
          <textarea readOnly rows={6} value={shares.data.brief} />
        </label>
      )}
      {others?.length === 0 && <Alone me={me} />}
      {others && shares.data ? (
        others.length > 0 && <ul className="card shares">{others.map(row)}</ul>
      ) : (
        <Pending error={members.error ?? shares.error} />
      )}
      <ErrorNote error={change.error} />
    </Modal>
  );
}
