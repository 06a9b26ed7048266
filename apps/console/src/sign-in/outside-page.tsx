import type { Account } from '@farhand/protocol';
import { type ReactNode, useEffect } from 'react';
import { useAccount, useSignInOptions } from '../api/queries.ts';
import { refresh } from '../api/query-client.ts';
import { inOrg, shown } from '../api/shown.ts';
import { Orgs } from '../team/orgs.tsx';
import { Button } from '../ui/button.tsx';
import { Pending } from '../ui/empty.tsx';
import { Form } from '../ui/form.tsx';
import { Doorway } from './doorway.tsx';
import { SignInPage } from './sign-in-page.tsx';
import { signOut } from './sign-out.ts';
import { startOver } from './way-back.ts';

const ASK = 'Ask an admin of an org for an invitation link, or ask the operator of this server to make you an org.';

function SomeoneElse({ user }: Account): ReactNode {
  return (
    <Doorway title="This browser is signed in as someone else">
      <p>Another window signed in as {user.email}. This window has done nothing as them.</p>
      <Button look="primary" onClick={() => startOver()}>
        Continue as {user.name}
      </Button>
    </Doorway>
  );
}

function NoOrg({ user }: Account): ReactNode {
  const mode = useSignInOptions().data?.signUp;
  return (
    <Doorway title="You are in no org">
      <p>
        You are signed in as {user.email}. {mode && (mode === 'open' ? 'Make one, or open an invitation link.' : ASK)}
      </p>
      <Orgs query={{ data: [], error: null }} />
      <Form action="Sign out" look="plain" run={signOut} />
      <p>
        Your account id is <code>{user.id}</code>.
      </p>
    </Doorway>
  );
}

function OtherOrgs({ user, orgs }: Account): ReactNode {
  return (
    <Doorway title="This window's org is not open to you">
      <p>
        It was deleted, you were removed from it, or this browser was signed in by a token of another org. You are
        signed in as {user.email}.
      </p>
      {orgs.map(({ id, name }) => (
        <a key={id} className="button" data-look="plain" href={inOrg(id).href}>
          <span className="clip">Open {name}</span>
        </a>
      ))}
      <Form action="Sign out" look="quiet" run={signOut} />
    </Doorway>
  );
}

/** Says why the window cannot act as the person, or in the org, that it showed. It never moves to another by itself. */
export function OutsidePage(): ReactNode {
  const { data: account, error } = useAccount();
  const { org, user } = shown();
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
