import type { Session } from '@farhand/protocol';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Item, SessionMenu } from '../../shared/sessions/session-menu.tsx';

export type OwnerAction = { name: string; icon: LucideIcon; run(): void };

/** It is drawn at the first click on its button, and so opens at once. */
export function HeaderMenu({ session, actions }: { session: Session; actions: OwnerAction[] }): ReactNode {
  return (
    <SessionMenu session={session} defaultOpen>
      {actions.map(({ name, icon, run }) => (
        <Item key={name} icon={icon} onSelect={run}>
          {name}
        </Item>
      ))}
    </SessionMenu>
  );
}
