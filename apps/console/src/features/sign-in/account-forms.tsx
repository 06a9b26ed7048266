import { useMutation } from '@tanstack/react-query';
import { KeyRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { useSignInOptions } from '../../api/queries.ts';
import { NewPassword } from '../../shared/account/new-password.tsx';
import { forgettingCopies } from '../../shared/copies/copies.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import type { Values } from '../../ui/form.tsx';
import { Field, Form } from '../../ui/form.tsx';
import { saveReturnAddress } from './return-address.ts';

type Props = {
  invitation?: string;
  /** Where single sign-on should come back to. */
  returnTo?: string;
  /** The person has changed between signing in and creating an account. */
  onSwitch?(isNew: boolean): void;
  onSignedIn(how: 'sign-in' | 'sign-up'): Promise<unknown>;
};

function SingleSignOn({ label, invitation, returnTo }: Omit<Props, 'onSignedIn'> & { label: string }): ReactNode {
  const leave = useMutation({
    mutationFn: () => forgettingCopies(() => client.call('POST /v1/sign-in/oidc', { body: { invitation } })),
    onSuccess: ({ url }) => {
      if (returnTo) saveReturnAddress(returnTo);
      location.assign(url);
    },
  });
  return (
    <>
      <Button icon={KeyRound} disabled={leave.isPending} onClick={() => leave.mutate()}>
        Continue with {label}
      </Button>
      <ErrorNote error={leave.error} />
      <div className="divider">or</div>
    </>
  );
}

/** Every way into an account that this server offers. With an invitation, it starts on sign-up. */
export function AccountForms({ invitation, returnTo, onSwitch, onSignedIn }: Props): ReactNode {
  const options = useSignInOptions().data;
  const maySignUp = invitation ? options?.signUp !== 'closed' : options?.signUp === 'open';
  const [wantsAccount, setWantsAccount] = useState(invitation !== undefined);
  const isNew = maySignUp && wantsAccount;
  const how = isNew ? 'sign-up' : 'sign-in';

  function switchForm(): void {
    setWantsAccount(!isNew);
    onSwitch?.(!isNew);
  }

  async function submit({ name = '', email = '', password = '' }: Values): Promise<void> {
    if (isNew)
      await forgettingCopies(() => client.call('POST /v1/sign-up', { body: { name, email, password, invitation } }));
    else await forgettingCopies(() => client.call('POST /v1/sign-in', { body: { email, password } }));
    await onSignedIn(how);
  }

  return (
    <>
      {options?.oidc && <SingleSignOn label={options.oidc} invitation={invitation} returnTo={returnTo} />}
      <Form key={how} action={isNew ? 'Create account' : 'Sign in'} run={submit}>
        {isNew && <Field label="Name" name="name" autoComplete="name" maxLength={100} />}
        <Field label="Email" name="email" inputMode="email" autoCapitalize="none" autoComplete="username" />
        {isNew ? (
          <NewPassword label="Password" />
        ) : (
          <Field label="Password" name="password" type="password" autoComplete="current-password" />
        )}
      </Form>
      {maySignUp && (
        <p>
          {isNew ? 'Have an account? ' : 'New here? '}
          <button type="button" className="link" onClick={switchForm}>
            {isNew ? 'Sign in instead' : 'Create an account'}
          </button>
        </p>
      )}
    </>
  );
}
