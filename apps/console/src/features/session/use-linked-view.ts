import { useLocation } from '@tanstack/react-router';
import { useEffect, useEffectEvent } from 'react';
import type { Layout } from './use-layout.ts';

/** Follows `#timeline`, `#terminal`, `#changes` or `#files` once, and shows the timeline for a link to one of its rows. */
export function useLinkedView(layout: Layout): void {
  const { hash, search } = useLocation();
  const reveal = useEffectEvent(layout.reveal);
  const revealRow = useEffectEvent(() => layout.changes || layout.view === 'files' || layout.reveal('timeline'));
  const row = 'at' in search ? search.at : undefined;

  useEffect(() => {
    // Showing a view takes the hash out of the address.
    if (hash === 'timeline' || hash === 'terminal' || hash === 'changes' || hash === 'files') reveal(hash);
  }, [hash]);

  useEffect(() => {
    if (row) revealRow();
  }, [row]);
}
