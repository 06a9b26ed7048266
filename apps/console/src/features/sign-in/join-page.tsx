import { useQuery } from '@tanstack/react-query';
import { Link, Navigate, useLocation } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import { client, failedWith } from '../../api/client.ts';
import { useAccount } from '../../api/queries.ts';
import { resetWindow, setWindowIdentity, urlInOrg } from '../../api/window-identity.ts';
import { roleWords } from '../../shared/people/roles.ts';
import { ErrorNote } from '../../ui/callout.tsx';
import { Pending } from '../../ui/empty.tsx';
import { Form } from '../../ui/form.tsx';
import { AccountForms } from './account-forms.tsx';
import { StandalonePage } from './standalone-page.tsx';

const CUT_SHORT = new Error('This link has lost its code. Copy it again, whole.');

function Accept({ code }: { code: string }): ReactNode {
  const account = useAccount().data;
  const { publicHref } = useLocation();
  const [needsAccount, setNeedsAccount] = useState(false);

  /** With a `user`, the server refuses if someone else has signed in since. */
  async function accept(user?: string): Promise<void> {
    setWindowIdentity(user ? { user } : {});
    resetWindow(urlInOrg((await client.call('POST /v1/invitations/accept', { body: { code } })).id));
  }

  if (needsAccount) {
    return (
      <AccountForms
        invitation={code}
        returnTo={`${publicHref}&back`}
        onSignedIn={async (how) => (how === 'sign-up' ? resetWindow() : accept())}
      />
    );
  }
  function askWho(error: unknown): void {
    if (!failedWith(error, 'unauthorized')) throw error;
    setNeedsAccount(true);
  }
  return (
    <>
      <Form action="Accept the invitation" run={() => accept(account?.user.id).catch(askWho)} />
      {account && (
        <p>
          You are signed in as {account.user.email}.{' '}
          <button type="button" className="link" onClick={() => setNeedsAccount(true)}>
            Use another account
          </button>
        </p>
      )}
    </>
  );
}

export function JoinPage(): ReactNode {
  const given = new URLSearchParams(useLocation().hash);
  const code = given.get('code') ?? '';
  const { data, error } = useQuery({
    queryKey: ['invitation', code],
    queryFn: () => client.call('POST /v1/invitations/preview', { body: { code } }),
    enabled: code !== '',
    refetchInterval: false,
  });
  // Signing up through single sign-on has already used the invitation.
  if (error && given.has('back')) return <Navigate to="/inbox" replace />;
  if (data) {
    return (
      <StandalonePage title={`Join ${data.orgName}`}>
        <p>
          You are invited as <strong>{data.role}</strong>. {roleWords(data.role).means}
        </p>
        <Accept key={code} code={code} />
      </StandalonePage>
    );
  }
  if (code && !error) return <Pending />;
  return (
    <StandalonePage title="This invitation cannot be used">
      <ErrorNote error={error ?? CUT_SHORT} />
      <Link to="/inbox" className="button" data-look="plain">
        Go to Farhand
      </Link>
    </StandalonePage>
  );
}
