import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { serverReachable } from '../../api/server.ts';
import { useStore } from '../../lib/store.ts';
import { Age } from '../../ui/age.tsx';
import { Callout } from '../../ui/callout.tsx';

/** Stands where the composer will, so that the timeline barely moves when the page goes live. */
export function CopyNotice({ savedAt }: { savedAt: number }): ReactNode {
  const title = (
    <>
      An old copy, saved <Age at={savedAt} />
    </>
  );
  return (
    <div className="dock copy-notice">
      <Callout tone="warn" icon={History} title={title}>
        <p>
          {useStore(serverReachable)
            ? 'Asking the server what has happened since…'
            : 'There is no connection to the server. This page goes live when there is.'}
        </p>
      </Callout>
    </div>
  );
}
