import type { Membership } from '@farhand/protocol';
import { useMutation } from '@tanstack/react-query';
import { Building2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { useSignInOptions } from '../../api/queries.ts';
import { urlInOrg } from '../../api/window-identity.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Field, Form } from '../../ui/form.tsx';
import { Rows } from '../../ui/rows.tsx';
import { roleWords } from '../people/roles.ts';

const openOrg = ({ id }: Membership): void => location.assign(urlInOrg(id));

type Props = { query: { data?: Membership[]; error: Error | null }; currentId?: string };

/** The person's orgs, with a way into each, and to make one where the server allows it. */
export function OrgList({ query, currentId }: Props): ReactNode {
  const mayCreate = useSignInOptions().data?.signUp === 'open';
  const enter = useMutation({
    mutationFn: (id: string) => client.call('POST /v1/orgs/{id}/enter', { id }),
    onSuccess: (org) => openOrg(org),
  });
  return (
    <>
      <ErrorNote error={enter.error} />
      <Rows query={query}>
        {({ id, name, role }) => (
          <>
            <Building2 />
            <div className="row-main">
              <strong className="clip">{name}</strong>
              <span>{roleWords(role).label}</span>
            </div>
            {id === currentId ? (
              <span className="row-note role">Current</span>
            ) : (
              <Button aria-label={`Switch to ${name}`} disabled={enter.isPending} onClick={() => enter.mutate(id)}>
                Switch
              </Button>
            )}
          </>
        )}
      </Rows>
      {mayCreate && (
        <Form
          action="Create org"
          look="plain"
          run={({ name = '' }) => client.call('POST /v1/orgs', { body: { name } }).then(openOrg)}
        >
          <Field label="Name of a new org" name="name" maxLength={100} autoComplete="off" />
        </Form>
      )}
    </>
  );
}
