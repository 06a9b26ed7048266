import type { ReactNode } from 'react';
import { Button } from './button.tsx';
import { Callout } from './callout.tsx';

/** Stands in for a part whose code could not be fetched, so that the rest of its page stays. */
export function NotLoaded(): ReactNode {
  return (
    <Callout tone="warn" role="alert">
      <p>This could not be loaded. Farhand may have been upgraded or be out of reach.</p>
      <Button onClick={() => location.reload()}>Reload</Button>
    </Callout>
  );
}
