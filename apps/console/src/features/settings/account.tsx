import type { Me } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { useAccount } from '../../api/queries.ts';
import { refresh } from '../../api/query-client.ts';
import { NewPassword } from '../../shared/account/new-password.tsx';
import { OrgList } from '../../shared/account/org-list.tsx';
import { Field, Form, type Values } from '../../ui/form.tsx';
import { AddDevice } from './add-device.tsx';
import { Section } from './section.tsx';

async function setPassword({ current, password = '', tokens }: Values): Promise<void> {
  await client.call('PUT /v1/me/password', { body: { current, password, tokens: tokens?.match(/[^\s,]+/g) ?? [] } });
  refresh('me');
}

export function Account({ me }: { me: Me }): ReactNode {
  const orgs = useQuery({ queryKey: ['orgs'], queryFn: () => client.list('GET /v1/orgs') });
  const otherOrgs = useAccount(false).data?.otherOrgs ?? 0;
  const needsTokens = otherOrgs > 0 && !me.hasPassword;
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
          run={setPassword}
        >
          {me.hasPassword && (
            <Field label="Current password" name="current" type="password" autoComplete="current-password" />
          )}
          <NewPassword label="New password" />
          {needsTokens && (
            <Field
              label={
                otherOrgs === 1
                  ? 'Token of your other org'
                  : `Tokens of your ${otherOrgs} other orgs, with spaces between`
              }
              name="tokens"
              type="password"
              autoComplete="off"
            />
          )}
        </Form>
        {needsTokens && (
          <p className="hint">
            A password opens all your orgs, so it takes the operator's token for each. If one is lost, ask the operator
            for a reset link.
          </p>
        )}
      </Section>
      <Section
        title="Orgs"
        about={
          me.tokenId
            ? 'A token signed this browser in, so it stays in this org. Sign in with your password to use another.'
            : 'Each window is in one org. Switching moves this window, and leaves the others where they are.'
        }
      >
        <OrgList query={orgs} currentId={me.org.id} />
        <p className="hint">
          To add you to an org, the operator may ask for your account id: <code>{me.user.id}</code>
        </p>
      </Section>
    </>
  );
}
