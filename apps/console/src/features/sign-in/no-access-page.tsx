import type { Account } from '@farhand/protocol';
import { type ReactNode, useEffect } from 'react';
import { useAccount, useSignInOptions } from '../../api/queries.ts';
import { refresh } from '../../api/query-client.ts';
import { resetWindow, urlInOrg, windowIdentity } from '../../api/window-identity.ts';
import { OrgList } from '../../shared/account/org-list.tsx';
import { signOut } from '../../shared/account/sign-out.ts';
import { Button } from '../../ui/button.tsx';
import { Pending } from '../../ui/empty.tsx';
import { Form } from '../../ui/form.tsx';
import { SignInPage } from './sign-in-page.tsx';
import { StandalonePage } from './standalone-page.tsx';

const ASK = 'Ask an admin of an org for an invitation link, or ask the operator of this server to make you an org.';

function SomeoneElse({ user }: Account): ReactNode {
  return (
    <StandalonePage title="This browser is signed in as someone else">
      <p>Another window signed in as {user.email}. This window has done nothing as them.</p>
      <Button look="primary" onClick={() => resetWindow()}>
        Continue as {user.name}
      </Button>
    </StandalonePage>
  );
}

function NoOrg({ user }: Account): ReactNode {
  const mode = useSignInOptions().data?.signUp;
  return (
    <StandalonePage title="You are in no org">
      <p>
        You are signed in as {user.email}. {mode && (mode === 'open' ? 'Make one, or open an invitation link.' : ASK)}
      </p>
      <OrgList query={{ data: [], error: null }} />
      <Form action="Sign out" look="plain" run={signOut} />
      <p>
        Your account id is <code>{user.id}</code>.
      </p>
    </StandalonePage>
  );
}

function OtherOrgs({ user, orgs }: Account): ReactNode {
  return (
    <StandalonePage title="This window's org is not open to you">
      <p>
        It was deleted, you were removed from it, or this browser was signed in by a token of another org. You are
        signed in as {user.email}.
      </p>
      {orgs.map(({ id, name }) => (
        <a key={id} className="button" data-look="plain" href={urlInOrg(id).href}>
          <span className="clip">Open {name}</span>
        </a>
      ))}
      <Form action="Sign out" look="quiet" run={signOut} />
    </StandalonePage>
  );
}

/** Says why the window cannot act as the person, or in the org, that it showed. It never moves to another by itself. */
export function NoAccessPage(): ReactNode {
  const { data: account, error } = useAccount();
  const { org, user } = windowIdentity();
  // They have signed in again, or been let into an org, in another window.
  const isBack = account?.user.id === (user ?? account?.user.id) && account?.orgs.some(({ id }) => id === (org ?? id));
  useEffect(() => {
    if (isBack) refresh('me');
  }, [isBack]);
  if (account === undefined || isBack) return <Pending error={error} />;
  if (account === null) return <SignInPage />;
  if (user && user !== account.user.id) return <SomeoneElse {...account} />;
  return account.orgs.length > 0 ? <OtherOrgs {...account} /> : <NoOrg {...account} />;
}
