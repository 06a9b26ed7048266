import './shell.css';
import { Outlet } from '@tanstack/react-router';
import { CloudOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { serverReachable } from '../../api/client.ts';
import { useMe } from '../../api/queries.ts';
import { usePushRenewal } from '../../features/notifications/use-push-renewal.ts';
import { useStore } from '../../lib/store.ts';
import { startDialog } from '../../shared/sessions/open-start-dialog.ts';
import { worktreesDialog } from '../../shared/sessions/open-worktrees-dialog.ts';
import { Pending } from '../../ui/empty.tsx';
import { lazyComponent } from '../../ui/lazy-component.tsx';
import { PaletteHost } from '../palette/palette-host.tsx';
import { Sidebar } from './sidebar.tsx';

const NoAccessPage = lazyComponent(
  async () => (await import('../../features/sign-in/no-access-page.tsx')).NoAccessPage,
);
const StartDialog = lazyComponent(
  async () => (await import('../../features/start-session/start-dialog.tsx')).StartDialog,
);
const WorktreesDialog = lazyComponent(
  async () => (await import('../../shared/machines/worktrees-dialog.tsx')).WorktreesDialog,
);

/** Drawn above the pages, so that a list that changes underneath cannot close it on a half-written prompt. */
function StartDialogHost(): ReactNode {
  const request = useStore(startDialog);
  return request && <StartDialog {...request} onClose={() => startDialog.set(null)} />;
}

function WorktreesDialogHost(): ReactNode {
  const repoId = useStore(worktreesDialog);
  return repoId && <WorktreesDialog repoId={repoId} onClose={() => worktreesDialog.set(null)} />;
}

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
  if (me === null) return <NoAccessPage />;
  return (
    <div className="shell">
      <button type="button" className="button skip" onClick={() => document.querySelector('main')?.focus()}>
        Skip to content
      </button>
      <Sidebar me={me} />
      <main tabIndex={-1}>
        <span tabIndex={-1} data-holds-focus />
        <p className="org-name org-strip clip narrow-only">{me.org.name}</p>
        <ServerBanner />
        <Outlet />
      </main>
      <StartDialogHost />
      <WorktreesDialogHost />
      <PaletteHost me={me} />
    </div>
  );
}
