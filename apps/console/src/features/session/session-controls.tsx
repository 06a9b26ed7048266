import type { Session } from '@farhand/protocol';
import { Ellipsis, Layers, Trash2, UserPlus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLiveSessions, useMe } from '../../api/queries.ts';
import { sessionName } from '../../shared/sessions/session-words.ts';
import { StopSession } from '../../shared/sessions/stop-session.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { lazyComponent } from '../../ui/lazy-component.tsx';
import { PopupNotLoaded } from '../../ui/not-loaded.tsx';
import type { OwnerAction } from './header-menu.tsx';

// Each is fetched at its first click, which keeps it out of the session page's budget.
const HeaderMenu = lazyComponent(
  async () => (await import('./header-menu.tsx')).HeaderMenu,
  () => <PopupNotLoaded />,
);
const DeleteSession = lazyComponent(async () => (await import('./delete-session.tsx')).DeleteSession);
const ShareDialog = lazyComponent(async () => (await import('../../shared/people/share-dialog.tsx')).ShareDialog);
const WorkspaceDialog = lazyComponent(
  async () => (await import('../../shared/sessions/workspace-dialog.tsx')).WorkspaceDialog,
);

/** The buttons of the page's header. On a phone, Share and Delete are only in its menu. */
export function SessionControls({ session }: { session: Session }): ReactNode {
  const [hasMenuOpened, setMenuOpened] = useState(false);
  const [dialog, setDialog] = useState<'share' | 'delete' | 'workspace'>();
  const close = (): void => setDialog(undefined);
  const me = useMe().data;
  const others = useLiveSessions().data?.filter(
    ({ id, workspaceId }) => workspaceId === session.workspaceId && id !== session.id,
  ).length;
  const hasMenu = session.access === 'drive';
  // The machine's owner may do these even as a viewer, who has no menu.
  const actions: OwnerAction[] =
    me?.user.id === session.ownerId && !me.readOnly
      ? [
          { name: 'Share', icon: UserPlus, run: () => setDialog('share') },
          { name: 'Delete', icon: Trash2, run: () => setDialog('delete') },
        ]
      : [];
  const more = (
    <IconButton
      label={`More for ${sessionName(session)}`}
      icon={Ellipsis}
      aria-haspopup="menu"
      onClick={() => setMenuOpened(true)}
    />
  );
  return (
    <span className="session-controls">
      {!!others && (
        <span className={hasMenu ? 'wide-only' : undefined}>
          <Button look="quiet" icon={Layers} title="Sessions in this folder" onClick={() => setDialog('workspace')}>
            {`${others} more here`}
          </Button>
        </span>
      )}
      <span className={hasMenu ? 'wide-only' : undefined}>
        {actions.map(({ name, icon, run }) => (
          <IconButton key={name} label={`${name} this session`} icon={icon} onClick={run} />
        ))}
      </span>
      <StopSession session={session} />
      {hasMenu && (hasMenuOpened ? <HeaderMenu session={session} actions={actions} fallback={more} /> : more)}
      {dialog === 'workspace' && <WorkspaceDialog session={session} onClose={close} />}
      {dialog === 'delete' && <DeleteSession session={session} onClose={close} />}
      {dialog === 'share' && me && (
        <ShareDialog
          me={me}
          name="this session"
          machine={session.runnerName}
          repoId={session.repoId}
          sessionId={session.id}
          onClose={close}
        />
      )}
    </span>
  );
}
