import './shell.css';
import { Outlet } from '@tanstack/react-router';
import { CloudOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { serverReachable } from '../api/client.ts';
import { useMe } from '../api/queries.ts';
import { useStore } from '../api/store.ts';
import { usePushRenewal } from '../notifications/use-push-renewal.ts';
import { PaletteHost } from '../palette/host.tsx';
import { StartDialogHost } from '../sessions/start-session.tsx';
import { Pending } from '../ui/empty.tsx';
import { lazyComponent } from '../ui/lazy-component.tsx';
import { Sidebar } from './sidebar.tsx';

const OutsidePage = lazyComponent(async () => (await import('../sign-in/outside-page.tsx')).OutsidePage);

function ServerBanner(): ReactNode {
  if (useStore(serverReachable)) return null;
  return (
    <div className="server-banner" data-tone="warn" role="alert">
      <CloudOff />
      <p>
        <strong>The server is unreachable.</strong> What you see may be old. Check your connection, and that Farhand is
        running: this page keeps trying.
      </p>
    </div>
  );
}

/** Signing in happens in place, so that the address that was asked for is the one that opens. */
export function Shell(): ReactNode {
  const { data: me, error } = useMe();
  usePushRenewal();
  if (me === undefined) return <Pending error={error} />;
  if (me === null) return <OutsidePage />;
  return (
    <div className="shell">
      <button type="button" className="button skip" onClick={() => document.querySelector('main')?.focus()}>
        Skip to content
      </button>
      <Sidebar me={me} />
      <main tabIndex={-1}>
        <span tabIndex={-1} data-keeps-keys />
        <p className="org-name org-strip clip narrow-only">{me.org.name}</p>
        <ServerBanner />
        <Outlet />
      </main>
      <StartDialogHost />
      <PaletteHost me={me} />
    </div>
  );
}
