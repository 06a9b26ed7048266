import type { Me, Membership } from '@farhand/protocol';
import { useMutation } from '@tanstack/react-query';
import { Building2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useList } from '../api/queries.ts';
import { refresh } from '../api/query-client.ts';
import { request } from '../api/request.ts';
import { NewPassword } from '../sign-in/account-forms.tsx';
import { startOver } from '../sign-in/way-back.ts';
import { useSignInOptions } from '../team/queries.ts';
import { ROLES } from '../team/roles.ts';
import { Button } from '../ui/button.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { Field, Form } from '../ui/form.tsx';
import { AddDevice } from './add-device.tsx';
import { Rows, Section } from './section.tsx';

function Orgs({ me }: { me: Me }): ReactNode {
  const orgs = useList<Membership>('orgs');
  const mayFound = useSignInOptions().data?.signUp === 'open';
  const enter = useMutation({ mutationFn: (id: string) => request('POST', `orgs/${id}/enter`), onSuccess: startOver });
  return (
    <Section
      title="Orgs"
      about="A browser is in one org at a time. One that a link or a token signed in may be held to it."
    >
      <ErrorNote error={enter.error} />
      <Rows query={orgs}>
        {({ id, name, role }) => (
          <>
            <Building2 />
            <div className="row-main">
              <strong className="clip">{name}</strong>
              <span>{ROLES[role].label}</span>
            </div>
            {id === me.org.id ? (
              <span className="row-note role">Current</span>
            ) : (
              <Button aria-label={`Switch to ${name}`} disabled={enter.isPending} onClick={() => enter.mutate(id)}>
                Switch
              </Button>
            )}
          </>
        )}
      </Rows>
      {mayFound && (
        <Form action="Create org" look="plain" run={(body) => request('POST', 'orgs', { body }).then(startOver)}>
          <Field label="Name of a new org" name="name" maxLength={100} autoComplete="off" />
        </Form>
      )}
    </Section>
  );
}

export function Account({ me }: { me: Me }): ReactNode {
  return (
    <>
      <Section title="Devices" about="Sign in on a phone or another computer by scanning a code.">
        <AddDevice publicUrl={me.publicUrl} />
      </Section>
      <Section title="Password" about={`For signing in as ${me.user.email}. Setting it signs out your other browsers.`}>
        <Form
          action={me.hasPassword ? 'Change password' : 'Set password'}
          look="plain"
          done="Your password is set."
          clears
          run={(body) => request('PUT', 'me/password', { body }).then(() => refresh('me'))}
        >
          {me.hasPassword && (
            <Field label="Current password" name="current" type="password" autoComplete="current-password" />
          )}
          <NewPassword label="New password" />
        </Form>
      </Section>
      <Orgs me={me} />
    </>
  );
}
