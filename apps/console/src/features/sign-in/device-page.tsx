import type { Me } from '@farhand/protocol';
import { useMutation } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { ShieldAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { useMe } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { Callout, ErrorNote } from '../../ui/callout.tsx';
import { Pending } from '../../ui/empty.tsx';
import { Field, Form } from '../../ui/form.tsx';
import { NoAccessPage } from './no-access-page.tsx';
import { StandalonePage } from './standalone-page.tsx';

type Login = { userCode: string; name: string };

function confirm(userCode: string, approve?: boolean): Promise<{ name: string }> {
  return client.call('POST /v1/device-logins/confirm', { body: { userCode, approve } });
}

function Decision({ me, login: { userCode, name } }: { me: Me; login: Login }): ReactNode {
  const decide = useMutation({ mutationFn: (approve: boolean) => confirm(userCode, approve) });
  if (decide.isSuccess) {
    return (
      <StandalonePage title={decide.variables ? 'Login approved' : 'Login denied'}>
        <p>{decide.variables ? `Go back to the terminal on ${name} to finish.` : `${name} was given nothing.`}</p>
        <Link to="/machines" className="button" data-look="plain">
          Go to machines
        </Link>
      </StandalonePage>
    );
  }
  return (
    <StandalonePage title={`Log in on ${name}?`}>
      <p>
        It would act as <strong>{me.user.email}</strong> in <strong>{me.org.name}</strong>.
      </p>
      <Callout tone="warn" role="note" icon={ShieldAlert} title="Approve only a login that you started">
        <p>Whoever started it can then run commands on your machines. If someone sent you this code, deny it.</p>
      </Callout>
      <ErrorNote error={decide.error} />
      <Button look="primary" disabled={decide.isPending} onClick={() => decide.mutate(true)}>
        Approve
      </Button>
      <Button disabled={decide.isPending} onClick={() => decide.mutate(false)}>
        Deny
      </Button>
    </StandalonePage>
  );
}

/** The code is always typed, and never read from the address: a link must not put a stranger's login one click away. */
export function DevicePage(): ReactNode {
  const { data: me, error } = useMe();
  const [login, setLogin] = useState<Login>();
  if (me === undefined) return <Pending error={error} />;
  if (me === null) return <NoAccessPage />;
  if (login) return <Decision me={me} login={login} />;
  return (
    <StandalonePage title="Log in a machine">
      <p>
        Type the code that <code>farhand login</code> shows in your terminal.
      </p>
      <Form action="Continue" run={async ({ userCode = '' }) => setLogin({ userCode, ...(await confirm(userCode)) })}>
        <Field
          label="Code"
          name="userCode"
          className="user-code"
          placeholder="XXXX-XXXX"
          autoCapitalize="characters"
          autoComplete="off"
          spellCheck={false}
          autoFocus
        />
      </Form>
    </StandalonePage>
  );
}
