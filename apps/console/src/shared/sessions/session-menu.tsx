import './session-menu.css';
import type { Session, SessionChanges } from '@farhand/protocol';
import {
  Archive,
  ArchiveRestore,
  ArrowRightLeft,
  Ellipsis,
  GitBranch,
  GitFork,
  Layers,
  type LucideIcon,
  Pencil,
  Pin,
  PinOff,
  Sparkles,
  SquareTerminal,
} from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { IconButton } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Modal } from '../../ui/modal.tsx';
import { useAction } from '../../ui/use-action.ts';
import { useReopenOptions } from './abilities.ts';
import { changeSession } from './change-session.ts';
import { openHandOverDialog } from './open-start-dialog.ts';
import { worktreesDialog } from './open-worktrees-dialog.ts';
import { RenameDialog } from './rename-dialog.tsx';
import { sessionName } from './session-words.ts';
import { startBeside, useOpenShell } from './start-beside.ts';
import { useOpenSession } from './use-open-session.ts';
import { WorkspaceDialog } from './workspace-dialog.tsx';

type ItemProps = { icon: LucideIcon; onSelect(): void; children: string };

export function Item({ icon: Icon, onSelect, children }: ItemProps): ReactNode {
  return (
    <DropdownMenu.Item onSelect={onSelect}>
      <Icon />
      {children}
    </DropdownMenu.Item>
  );
}

/** `children` are more items, which come last. */
type Props = { session: Session; defaultOpen?: boolean; children?: ReactNode };

export function SessionMenu({ session, defaultOpen, children }: Props): ReactNode {
  const { id, pinned, archived } = session;
  const [renaming, setRenaming] = useState(false);
  const [showsWorkspace, setShowsWorkspace] = useState(false);
  const change = useAction({ mutationFn: (changes: SessionChanges) => changeSession(id, changes) });
  const fork = useOpenSession(() => client.call('POST /v1/sessions/{id}/fork', { id }));
  const shell = useOpenShell(session);
  const { mayFork, mayStart } = useReopenOptions(session);
  const failed = [change, fork, shell].find(({ error }) => error);
  if (session.access !== 'drive') return null;
  return (
    <>
      <DropdownMenu.Root modal={false} defaultOpen={defaultOpen}>
        <DropdownMenu.Trigger asChild>
          <IconButton
            label={`More for ${sessionName(session)}`}
            icon={Ellipsis}
            disabled={fork.isPending || shell.isPending}
          />
        </DropdownMenu.Trigger>
        <DropdownMenu.Portal>
          <DropdownMenu.Content className="session-menu" align="end" sideOffset={4} collisionPadding={8}>
            <Item icon={Pencil} onSelect={() => setRenaming(true)}>
              Rename
            </Item>
            <Item icon={pinned ? PinOff : Pin} onSelect={() => change.mutate({ pinned: !pinned })}>
              {pinned ? 'Unpin' : 'Pin'}
            </Item>
            {mayFork && (
              <Item icon={GitFork} onSelect={() => fork.mutate()}>
                Fork
              </Item>
            )}
            {mayStart && !session.successorId && session.state !== 'starting' && (
              <Item icon={ArrowRightLeft} onSelect={() => openHandOverDialog(id)}>
                Hand over…
              </Item>
            )}
            {session.state === 'ended' && (
              <Item icon={archived ? ArchiveRestore : Archive} onSelect={() => change.mutate({ archived: !archived })}>
                {archived ? 'Unarchive' : 'Archive'}
              </Item>
            )}
            {mayStart && (
              <>
                <Item icon={SquareTerminal} onSelect={() => shell.mutate()}>
                  Open a shell here
                </Item>
                <Item icon={Sparkles} onSelect={() => startBeside(session)}>
                  Start an agent here…
                </Item>
                <Item icon={Layers} onSelect={() => setShowsWorkspace(true)}>
                  Sessions in this folder
                </Item>
              </>
            )}
            {mayStart && session.worktree && (
              <Item icon={GitBranch} onSelect={() => worktreesDialog.set(session.repoId)}>
                Worktrees
              </Item>
            )}
            {children}
          </DropdownMenu.Content>
        </DropdownMenu.Portal>
      </DropdownMenu.Root>
      {renaming && <RenameDialog session={session} onClose={() => setRenaming(false)} />}
      {showsWorkspace && <WorkspaceDialog session={session} onClose={() => setShowsWorkspace(false)} />}
      {failed && (
        <Modal title="That did not work" description={sessionName(session)} onClose={failed.reset}>
          <ErrorNote error={failed.error} />
        </Modal>
      )}
    </>
  );
}
