import type { Session } from '@farhand/protocol';
import { Ellipsis } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { sessionName } from '../../shared/sessions/session-words.ts';
import { IconButton } from '../../ui/button.tsx';
import { lazyComponent } from '../../ui/lazy-component.tsx';

const SessionMenu = lazyComponent(async () => (await import('../../shared/sessions/session-menu.tsx')).SessionMenu);

/** The menu's code is fetched at the first click, which keeps it out of the session page's budget. */
export function LazySessionMenu({ session }: { session: Session }): ReactNode {
  const [wanted, setWanted] = useState(false);
  if (session.access !== 'drive') return null;
  const button = (
    <IconButton
      label={`More for ${sessionName(session)}`}
      icon={Ellipsis}
      aria-haspopup="menu"
      onClick={() => setWanted(true)}
    />
  );
  return wanted ? <SessionMenu session={session} defaultOpen fallback={button} /> : button;
}
