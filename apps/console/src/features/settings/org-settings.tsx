import type { Me, Org } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { Laptop } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { useMembers } from '../../api/queries.ts';
import { useFresh } from '../../api/use-fresh.ts';
import { watched } from '../../api/watched.ts';
import { resetWindow } from '../../api/window-identity.ts';
import { counted } from '../../lib/counted.ts';
import { RunnerStatus } from '../../shared/machines/connectivity.tsx';
import { RevokeRunner } from '../../shared/machines/revoke-runner.tsx';
import { Pending } from '../../ui/empty.tsx';
import { Field, Form } from '../../ui/form.tsx';
import { Rows } from '../../ui/rows.tsx';
import { OrgForm } from './org-form.tsx';
import { DownloadLink, Section } from './section.tsx';

function OrgMachines(): ReactNode {
  const runners = useQuery({ queryKey: ['org-runners'], queryFn: watched((api) => api.list('GET /v1/org/runners')) });
  const members = useMembers().data;
  const fresh = useFresh(runners);
  return (
    <Section title="Machines" about="Every machine in the org. You can revoke one, but not see what runs on it.">
      <Rows query={runners} none="Nobody has paired a machine yet.">
        {(runner) => (
          <>
            <Laptop />
            <div className="row-main">
              <strong className="clip">{runner.name}</strong>
              <span className="clip">
                {members && (members.find(({ id }) => id === runner.ownerId)?.name ?? 'A former member')}
              </span>
            </div>
            <RunnerStatus runner={runner} fresh={fresh} />
            <RevokeRunner runner={runner} />
          </>
        )}
      </Rows>
    </Section>
  );
}

function DeleteOrg({ org }: { org: Org }): ReactNode {
  const members = useMembers().data?.length;
  const whose = members === undefined ? 'every member' : `its ${counted(members, 'member')}`;
  return (
    <Section
      title="Delete the org"
      about={`${org.name} goes, with the sessions, chats and tokens of ${whose}. It cannot be undone.`}
    >
      <Form
        action="Delete the org"
        look="danger"
        run={({ name = '' }) => client.call('DELETE /v1/org', { body: { name } }).then(() => resetWindow())}
      >
        <Field label={`Type “${org.name}” to confirm`} name="name" autoComplete="off" />
      </Form>
    </Section>
  );
}

export function OrgSettings({ me }: { me: Me }): ReactNode {
  const { data: org, error } = useQuery({ queryKey: ['org'], queryFn: watched((api) => api.call('GET /v1/org')) });
  if (!org) return <Pending error={error} />;
  const { members, runners, liveSessions } = org.quotas;
  return (
    <>
      <Section
        title="Name and retention"
        about="Ended sessions and unused chats are deleted for good after this many days. Leave it empty to keep them."
      >
        <OrgForm org={org} />
      </Section>
      <OrgMachines />
      <Section title="Quotas" about="The operator of this server sets them.">
        <dl className="card quotas">
          {Object.entries({ Members: members, Machines: runners, 'Open sessions': liveSessions }).map(
            ([what, most]) => (
              <div key={what}>
                <dt>{what}</dt>
                <dd>up to {most.toLocaleString()}</dd>
              </div>
            ),
          )}
        </dl>
      </Section>
      <Section title="Export" about="All of the org's data that you may see, as JSON Lines.">
        <DownloadLink url={client.urlOf('GET /v1/org/export')}>Export the org</DownloadLink>
      </Section>
      {me.role === 'owner' && <DeleteOrg org={org} />}
    </>
  );
}
