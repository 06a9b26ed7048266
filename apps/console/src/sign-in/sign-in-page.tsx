import './sign-in.css';
import { useMutation } from '@tanstack/react-query';
import { useLocation, useMatch, useNavigate } from '@tanstack/react-router';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Button } from '../ui/button.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { Command } from '../ui/command.tsx';
import { Logo } from '../ui/logo.tsx';
import { codeIn, followLink, signIn } from './sign-in.ts';

export function SignInPage(): ReactNode {
  const navigate = useNavigate();
  const fragment = `#${useLocation().hash}`;
  const standalone = useMatch({ from: '/sign-in', shouldThrow: false }) !== undefined;
  const [pasted, setPasted] = useState('');
  const followed = useRef('');
  const { mutate, error, isPending } = useMutation({
    mutationFn: (enter: () => Promise<void>) => enter(),
    onSuccess: () => (standalone ? navigate({ to: '/', replace: true }) : undefined),
  });

  useEffect(() => {
    document.title = 'Sign in · Farhand';
    if (!codeIn(fragment) || followed.current === fragment) return;
    followed.current = fragment;
    // The code leaves the address bar and the history before it is used.
    void navigate({ to: '.', hash: '', replace: true }).then(() => mutate(() => followLink(fragment)));
  }, [fragment, mutate, navigate]);

  return (
    <main className="sign-in">
      <Logo size={40} />
      <h1>Sign in to Farhand</h1>
      <ErrorNote error={error} />
      <p>Run this on the machine where Farhand runs, and open the new link that it prints.</p>
      <Command>farhand link</Command>
      <div className="divider">or</div>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          mutate(() => signIn(pasted.trim()));
        }}
      >
        <label className="field">
          API token or sign-in link
          <input
            type="password"
            autoComplete="off"
            required
            value={pasted}
            onChange={(event) => setPasted(event.target.value)}
          />
        </label>
        <Button type="submit" look="primary" disabled={isPending}>
          {isPending ? 'Signing in…' : 'Sign in'}
        </Button>
      </form>
    </main>
  );
}
