import { type ReactNode, useEffect, useState } from 'react';
import { Store, useStore } from '../lib/store.ts';
import { Button } from './button.tsx';
import { Callout } from './callout.tsx';

/** Some code could not be fetched, and the server has come back since. */
export const isBackInReach = new Store(false);

/** Stands in for a part whose code could not be fetched, so that the rest of its page stays. */
export function NotLoaded({ onClose }: { onClose?(): void }): ReactNode {
  const isBack = useStore(isBackInReach);
  useEffect(() => {
    // A browser remembers a failed `import()` until a reload. That keeps a draft, but not what is typed in a dialog.
    if (isBack && !document.querySelector('[role=dialog]')) location.reload();
  }, [isBack]);
  return (
    <Callout tone="warn" role="alert">
      <p>This could not be loaded. Farhand may have been upgraded or be out of reach.</p>
      <Button onClick={() => location.reload()}>Reload</Button>
      {onClose && <Button onClick={onClose}>Close</Button>}
    </Callout>
  );
}

/** For a pane or a page. */
export function PaneNotLoaded(): ReactNode {
  return (
    <div className="pane empty">
      <NotLoaded />
    </div>
  );
}

/** For a dialog or a menu, which has no place of its own in the page. */
export function PopupNotLoaded({ onClose }: { onClose?(): void }): ReactNode {
  const [isClosed, setClosed] = useState(false);
  return (
    !isClosed && (
      <div className="not-loaded-popup">
        <NotLoaded onClose={onClose ?? (() => setClosed(true))} />
      </div>
    )
  );
}
