import { type RefObject, useEffect, useRef } from 'react';

/**
 * The control that chose a view, or that opened a dialog, may be gone afterwards: a link in the hidden timeline, or the
 * button of a file that was discarded. The pane then takes the focus, so that the keyboard does not start over.
 */
export function useFallbackFocus(view: string, hasNoDialog: boolean): RefObject<HTMLDivElement | null> {
  const pane = useRef<HTMLDivElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: it must run for each view
  useEffect(() => {
    if (!hasNoDialog) return;
    // After a dialog that has closed has tried to give the focus back.
    const timer = setTimeout(() => {
      const focused = document.activeElement;
      if (focused === document.body || focused?.closest('.timeline-pane')) pane.current?.focus();
    });
    return () => clearTimeout(timer);
  }, [view, hasNoDialog]);
  return pane;
}
