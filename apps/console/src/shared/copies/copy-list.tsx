import { type ReactNode, useEffect, useState } from 'react';
import { Age } from '../../ui/age.tsx';
import { sessionName } from '../sessions/session-words.ts';
import { listCopies } from './copies.ts';
import { windowMayShowCopies } from './remembered-me.ts';

/** A server that is in reach has answered by then. */
const PATIENCE_MS = 1000;

/** What there is to read while the server is slow or out of reach. Each link loads its page afresh, which shows the copy. */
export function CopyList({ hasFailed }: { hasFailed: boolean }): ReactNode {
  const [isLate, setLate] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setLate, PATIENCE_MS, true);
    return () => clearTimeout(timer);
  }, []);
  const copies = (hasFailed || isLate) && windowMayShowCopies() ? listCopies() : [];
  if (copies.length === 0) return null;
  return (
    <nav className="copy-list" aria-label="Copies in this browser">
      <h2>Copies in this browser</h2>
      {copies.map(({ session, savedAt }) => (
        <a key={session.id} className="button" data-look="plain" href={`sessions/${session.id}`}>
          <span className="clip">{sessionName(session)}</span>
          <small>
            <Age at={savedAt} />
          </small>
        </a>
      ))}
    </nav>
  );
}
