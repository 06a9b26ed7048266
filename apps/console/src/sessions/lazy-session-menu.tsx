import type { Session } from '@farhand/protocol';
import { Ellipsis } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { IconButton } from '../ui/button.tsx';
import { sessionName } from './session-words.ts';

const SessionMenu = lazy(async () => ({ default: (await import('./session-menu.tsx')).SessionMenu }));

/** The menu's code is fetched at the first click, which keeps it out of the session page's budget. */
export function LazySessionMenu({ session }: { session: Session }): ReactNode {
  const [wanted, setWanted] = useState(false);
  if (session.access === 'view') return null;
  const button = (
    <IconButton
      label={`More for ${sessionName(session)}`}
      icon={Ellipsis}
      aria-haspopup="menu"
      onClick={() => setWanted(true)}
    />
  );
  return <Suspense fallback={button}>{wanted ? <SessionMenu session={session} defaultOpen /> : button}</Suspense>;
}
