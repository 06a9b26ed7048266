import './shell.css';
import { Outlet } from '@tanstack/react-router';
import { CloudOff, RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../api/queries.ts';
import { serverReachable } from '../../api/server.ts';
import { usePushRenewal } from '../../features/notifications/use-push-renewal.ts';
import { useStore } from '../../lib/store.ts';
import { CopyList } from '../../shared/copies/copy-list.tsx';
import { useCopiesOwner, useGoneCopies } from '../../shared/copies/use-copies-upkeep.ts';
import { startDialog } from '../../shared/sessions/open-start-dialog.ts';
import { worktreesDialog } from '../../shared/sessions/open-worktrees-dialog.ts';
import { Pending } from '../../ui/empty.tsx';
import { lazyComponent } from '../../ui/lazy-component.tsx';
import { PaletteHost } from '../palette/palette-host.tsx';
import { outdated } from '../upgrade.ts';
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

function UpgradeBanner(): ReactNode {
  if (!useStore(outdated)) return null;
  return (
    <div className="server-banner" data-tone="busy" role="status">
      <RefreshCw />
      <p>
        <strong>Farhand was upgraded.</strong>{' '}
        <button type="button" className="link" onClick={() => location.reload()}>
          Reload
        </button>{' '}
        to get the new console.
      </p>
    </div>
  );
}

function GoneCopies(): ReactNode {
  useGoneCopies();
  return null;
}

/** Signing in happens in place, so that the address that was asked for is the one that opens. */
export function Shell(): ReactNode {
  const { data: me, error } = useMe();
  usePushRenewal();
  useCopiesOwner();
  if (me === undefined)
    return (
      <Pending error={error}>
        <CopyList hasFailed={error !== null} />
      </Pending>
    );
  if (me === null) return <NoAccessPage />;
  return (
    // Nothing that was drawn for a remembered person stays when the server names another.
    <div className="shell" key={`${me.user.id} ${me.org.id}`}>
      <button type="button" className="button skip" onClick={() => document.querySelector('main')?.focus()}>
        Skip to content
      </button>
      <Sidebar me={me} />
      <main tabIndex={-1}>
        <span tabIndex={-1} data-holds-focus />
        <p className="org-name org-strip clip narrow-only">{me.org.name}</p>
        <ServerBanner />
        <UpgradeBanner />
        <Outlet />
      </main>
      <GoneCopies />
      <StartDialogHost />
      <WorktreesDialogHost />
      <PaletteHost me={me} />
    </div>
  );
}
