import { useMutation } from '@tanstack/react-query';
import { useLocation, useMatch, useNavigate } from '@tanstack/react-router';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { ErrorNote } from '../../ui/callout.tsx';
import { Field, Form } from '../../ui/form.tsx';
import { AccountForms } from './account-forms.tsx';
import { codeIn, followLink, signIn, switchToSignedInUser } from './sign-in.ts';
import { StandalonePage } from './standalone-page.tsx';

const NOT_ADMITTED = 'You have no account here, and cannot make one without an invitation. Ask an admin for one.';
const REFUSALS = new Map([
  ['not_admitted', NOT_ADMITTED],
  ['access_denied', 'Your provider did not let you in. Try again, or ask whoever runs it.'],
  [
    'account_not_linked',
    'That email has an account already. Sign in with its password, or ask the operator about FARHAND_OIDC_TRUST_EMAILS.',
  ],
]);

/** Anyone can write an address, so nothing of it is shown but a bare code. */
function refusalIn(search: string): Error | null {
  const code = new URLSearchParams(search).get('error');
  if (!code) return null;
  const named = /^\w{1,40}$/.test(code) ? ` (\`${code}\`)` : '';
  return new Error(REFUSALS.get(code) ?? `Single sign-on failed${named}. Try again, or tell the operator.`);
}

export function SignInPage(): ReactNode {
  const navigate = useNavigate();
  const { hash, publicHref, searchStr } = useLocation();
  const fragment = `#${hash}`;
  const standalone = useMatch({ from: '/sign-in', shouldThrow: false }) !== undefined;
  const [isNew, setIsNew] = useState(false);
  const followed = useRef('');
  const goOn = async (): Promise<void> => (standalone ? navigate({ to: '/', replace: true }) : undefined);
  const { mutate, error } = useMutation({ mutationFn: followLink, onSuccess: goOn });

  useEffect(() => {
    if (!codeIn(fragment) || followed.current === fragment) return;
    followed.current = fragment;
    // The code leaves the address bar and the history before it is used.
    void navigate({ to: '.', hash: '', replace: true }).then(() => mutate(fragment));
  }, [fragment, mutate, navigate]);

  async function enter(): Promise<void> {
    await switchToSignedInUser({ keepOrg: true });
    await goOn();
  }

  return (
    <StandalonePage title={isNew ? 'Create a Farhand account' : 'Sign in to Farhand'}>
      <ErrorNote error={error ?? refusalIn(searchStr)} />
      <AccountForms returnTo={standalone ? undefined : publicHref} onSwitch={setIsNew} onSignedIn={enter} />
      <div className="divider">or</div>
      <p>
        Run <code>farhand link</code> on a machine that is logged in, and open the link that it prints.
      </p>
      <Form action="Continue" look="plain" run={({ pasted = '' }) => signIn(pasted.trim()).then(goOn)}>
        <Field label="API token or sign-in link" name="pasted" type="password" autoComplete="off" />
      </Form>
    </StandalonePage>
  );
}
