import { useLocation, useNavigate } from '@tanstack/react-router';
import { useEffect, useEffectEvent } from 'react';
import type { Layout } from './use-layout.ts';

/** Follows `#timeline`, `#terminal` or `#changes` once, and shows the timeline for a link to one of its rows. */
export function useLinkedView(layout: Layout): void {
  const { hash, search } = useLocation();
  const navigate = useNavigate();
  const reveal = useEffectEvent(layout.reveal);
  const row = 'at' in search ? search.at : undefined;

  useEffect(() => {
    if (hash !== 'timeline' && hash !== 'terminal' && hash !== 'changes') return;
    reveal(hash);
    void navigate({ to: '.', hash: '', replace: true });
  }, [hash, navigate]);

  useEffect(() => {
    if (row) reveal('timeline');
  }, [row]);
}
